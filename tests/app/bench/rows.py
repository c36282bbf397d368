"""Rows of each format, written for these tests."""

import json

PROMPT = 'def double(n):\n    """Twice n."""\n'


def humaneval(id, body="    return 2 * n\n", **other):
    test = "def check(candidate):\n    assert candidate(2) == 4\n    assert candidate(-1234) == -2468\n"
    row = {"task_id": id, "prompt": PROMPT, "entry_point": "double", "canonical_solution": body, "test": test}
    return row | other


def mbpp_et(id, code):
    tests = ["assert math.isclose(area(unit), 1)", "assert math.isclose(area(Box(2, 3)), 6)"]
    box = "class Box:\n  def __init__(self, w, h):\n    self.w, self.h = w, h\n"
    return {
        "task_id": id,
        "text": "Write a function to find the area of a box.",
        "code": code and box + code,
        "test_setup_code": "import math\nunit = Box(1, 1)",
        "test_list": tests,
        "challenge_test_list": [],
    }


def apps(id, solution, inputs, outputs, fn_name=None, starter_code=""):
    return {
        "problem_id": id,
        "question": "Solve it.",
        "starter_code": starter_code,
        "solutions": json.dumps([solution]),
        "input_output": json.dumps({"inputs": inputs, "outputs": outputs, "fn_name": fn_name}),
    }


def flat_apps(id, signature, body, tests):
    return {
        "id": id,
        "description": "Solve it.",
        "starter_code": f"\ndef {signature}:\n\t",
        "solutions": body and [f"def {signature}:\n    {body}\n"],
        "test_list": [{"input": given, "output": [wanted]} for given, wanted in tests.items()],
    }
