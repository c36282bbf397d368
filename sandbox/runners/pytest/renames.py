"""Test functions that changed in nothing but their name."""

from collections import defaultdict

from sandbox.runners.pytest.statements import Statement, statements


def renamed_functions(old: bytes, new: bytes) -> dict[str, str]:
    """Names are as in ids, such as `TestCart::test_total`."""
    before, after = _functions(old), _functions(new)
    added: dict[object, list[str]] = defaultdict(list)
    for name, content in after.items():
        if name not in before:
            added[content].append(name)
    return {
        name: added[content].pop(0)
        for name, content in before.items()
        if name not in after and added[content]
    }


def _functions(source: bytes) -> dict[str, object]:
    """Each function of the module and its classes, with its classes, decorators and body but not its name."""
    found: dict[str, list[object]] = {}
    classes: list[Statement] = []
    decorators: list[object] = []
    body: list[object] = []
    depth = None
    for each in statements(source) or []:
        if depth is not None and each.depth > depth:
            body.append((each.depth, each.words))
            continue
        depth, classes = None, [outer for outer in classes if outer.depth < each.depth]
        if each.defines and len(each.words) > 3:
            at = each.words.index("def") + 1
            scope = tuple(outer.words[1] for outer in classes)
            depth, body = each.depth, [scope, *decorators, each.words[:at], each.words[at + 1 :]]
            found["::".join([*scope, each.words[at]])] = body
        elif each.words[0] == "class" and len(each.words) > 1:
            classes.append(each)
        decorators = [*decorators, each.words] if each.words[0] == "@" else []
    return {name: tuple(content) for name, content in found.items()}
