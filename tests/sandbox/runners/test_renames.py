import pytest

from sandbox.runners.pytest.renames import renamed_functions

OLD = (
    "class TestA:\n    @slow\n    def test_a(self):\n        assert f(1)\n\ndef test_b():\n    assert f(2)\n"
)


@pytest.mark.parametrize(
    ("new", "renames"),
    [
        (OLD.replace("test_a", "test_c"), {"TestA::test_a": "TestA::test_c"}),
        (OLD.replace("test_b():", "test_c():  # Better."), {"test_b": "test_c"}),
        (OLD.replace("test_b", "test_c").replace("f(2)", "f"), {}),
        (OLD.replace("test_a", "test_c").replace("@slow", "@skip"), {}),
        (OLD.replace("TestA", "TestB"), {}),
        (OLD + "def test_c():\n    assert f(2)\n", {}),
        ("def (", {}),
    ],
)
def test_only_the_name_may_differ(new, renames):
    assert renamed_functions(OLD.encode(), new.encode()) == renames
