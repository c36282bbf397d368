"""One small project for each runner. In each, `total` ignores quantities.

A fix has two hunks: the one that the new test needs, and a change to `spare` that no test executes.
`troubles` are a test file with every kind of outcome, and one that does not load.
"""

import json
from dataclasses import dataclass

from tests.sandbox.gate.project import code


@dataclass(frozen=True)
class Sample:
    tool: str
    files: dict
    fix: dict
    new_test: str
    symptom: str
    source: str
    troubles: dict
    outcomes: dict
    unloadable: str
    config: str = ""


OUTCOMES = {"fails": "failed", "skips": "skipped", "crashes": "failed", "hangs": "failed", "passes": "passed"}


def fixed(source):
    return source.replace("price + 0", "price * quantity").replace("100", "200")


PYTHON = "def total(price, quantity):\n    return price + 0\n\n\n\n\ndef spare():\n    return 100\n"
PYTHON_TROUBLES = code("""
    import os, time, unittest
    class Cart(unittest.TestCase):
        def test_crashes(self): os._exit(0)
        def test_fails(self):
            for number in (0, 1, 0):
                with self.subTest(number=number):
                    self.assertEqual(number, 0)
        def test_hangs(self): time.sleep(999)
        def test_passes(self): pass
        @unittest.skip("later")
        def test_skips(self): pass
    class Unready(unittest.TestCase):
        @classmethod
        def setUpClass(cls): raise OSError("no database")
        def test_barred(self): pass
""")
MANAGE = code("""
    import sys
    from django.conf import settings
    from django.core.management import execute_from_command_line
    settings.configure(INSTALLED_APPS=["till"], DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3"}})
    execute_from_command_line(sys.argv)
""")


def python(framework, files, config=""):
    test = f"from {framework} import TestCase\nfrom till.cart import total\nclass Cart(TestCase):\n"
    test += "    def test_one(self): self.assertEqual(total(2, 1), 2)\n"
    new = "    def test_many(self): self.assertEqual(total(2, 3), 6)\n"
    return Sample(
        tool="python3",
        files={"till/__init__.py": "", "till/cart.py": PYTHON, "till/tests.py": test, **files},
        fix={"till/cart.py": fixed(PYTHON), "till/tests.py": test + new},
        new_test="till.tests.Cart.test_many",
        symptom="2 != 6",
        source="till/cart.py",
        troubles={"till/test_troubles.py": PYTHON_TROUBLES, "till/test_broken.py": "{}['absent']"},
        outcomes=OUTCOMES | {"barred": "failed"},
        unloadable="till/test_broken.py",
        config=config,
    )


SCRIPT = (
    "function total(price, quantity) {\n  return price + 0;\n}\n\n\n\nfunction spare() {\n  return 100;\n}\n"
)
SCRIPT_TROUBLES = code("""
    describe("cart", () => {
      test("fails", () => { throw new Error("no"); });
      test.skip("skips", () => {});
      test("crashes", () => { process.kill(process.pid, "SIGKILL"); });
      test("hangs", () => { for (;;); });
      test("passes", () => {});
    });
""")


def javascript(package, source, exports, head, equal, expected_failure="", **more):
    extension = source.rpartition(".")[2]
    test = head + f'test("one", () => {{ {equal % ("total(2, 1)", 2)}; }});\n'
    new = (
        f'describe("cart (big)", () => {{ test("3 items", () => {{ {equal % ("total(2, 3)", 6)}; }}); }});\n'
    )
    text = (
        "const total = (price: number, quantity: number) =>\n  price + 0;\n" + SCRIPT.partition("}")[2]
        if extension == "ts"
        else SCRIPT
    )
    fields = {
        "tool": "npm",
        "files": {
            "package.json": json.dumps(package),
            source: text + exports,
            f"test/cart.test.{extension}": test,
        },
        "fix": {source: fixed(text) + exports, f"test/cart.test.{extension}": test + new},
        "new_test": f"test/cart.test.{extension}::cart (big) > 3 items",
        "source": source,
        "troubles": {
            "test/troubles.test.js": head + SCRIPT_TROUBLES + expected_failure,
            "test/broken.test.js": 'throw new Error("absent");',
        },
        "outcomes": OUTCOMES | {"xfails": "xfailed"},
        "unloadable": "test/broken.test.js",
    }
    return Sample(**fields | more)


GO = "package till\n\nfunc Total(price, quantity int) int {\n\treturn price + 0\n}\n\nfunc Spare() int {\n\treturn 100\n}\n"
GO_TEST = code("""
    package till
    import "testing"
    func TestOne(t *testing.T) { if Total(2, 1) != 2 { t.Fail() } }
""")
GO_NEW = 'func TestMany(t *testing.T) { if got := Total(2, 3); got != 6 { t.Errorf("got %d", got) } }\n'
GO_TROUBLES = code("""
    package troubles
    import ("os"; "testing")
    func TestFails(t *testing.T) { t.Run("a part", func(t *testing.T) { t.Fatal("no") }) }
    func TestPanics(t *testing.T) { panic("no") }
    func TestCrashes(t *testing.T) { os.Exit(3) }
    func TestHangs(t *testing.T) { for {} }
    func TestSkips(t *testing.T) { t.Skip() }
    func TestPasses(t *testing.T) { t.Parallel() }
""")
RUST = code("""
    #![deny(warnings)]
    /// ```
    /// assert_eq!(till::total(2, 1), 2);
    /// ```
    pub fn total(price: i32, quantity: i32) -> i32 {
        let _ = quantity;
        price + 0
    }

    pub fn spare() -> i32 {
        100
    }

    #[cfg(test)]
    mod tests {
        #[test]
        fn one() { assert_eq!(super::total(-2, 1), -2); }
    }
""")
RUST_NEW = "    #[test]\n    fn many() { assert_eq!(super::total(2, 3), 6); }\n}\n"
RUST_TROUBLES = code("""
    #[test] fn crashes() { std::process::exit(0) }
    #[test] fn fails() { panic!("no") }
    #[test] fn hangs() { loop {} }
    #[test] fn passes() {}
    #[test] #[ignore] fn skips() {}
    #[test] #[should_panic] fn xfails() { panic!("no") }
""")
SAMPLES = {
    "unittest": python("unittest", {}, 'runner = "unittest"'),
    "django": python("django.test", {"manage.py": MANAGE, "requirements.txt": "django"}),
    "jest": javascript(
        {
            "scripts": {"test": "npm run lint && NODE_OPTIONS=--no-warnings jest --coverage --bail"},
            "devDependencies": {"jest": "^29.7"},
        },
        "cart.js",
        "module.exports = { total };\n",
        'const { total } = require("../cart");\n',
        "expect(%s).toBe(%s)",
        symptom="Expected: 6 Received: 2",
        expected_failure='const known = test.failing; known("xfails", () => { throw new Error("no"); });',
    ),
    "vitest": javascript(
        {
            "type": "module",
            "packageManager": "pnpm@9.15.9",
            "devDependencies": {"vitest": "^3.2", "vite": "^6", "typescript": "^5"},
        },
        "cart.ts",
        "export { total };\n",
        'import { describe, expect, test } from "vitest";\nimport { total } from "../cart";\n',
        "expect(%s).toBe(%s)",
        symptom="expected 2 to be 6",
        expected_failure='test.fails("xfails", () => { throw new Error("no"); });',
    ),
    "node": javascript(
        {"type": "module", "scripts": {"test": "node --test test/*.test.js"}},
        "cart.js",
        "export { total };\n",
        'import assert from "node:assert";\nimport { describe, test } from "node:test";\nimport { total } from "../cart.js";\n',
        "assert.strictEqual(%s, %s)",
        symptom="2 !== 6",
        expected_failure='test("xfails", { todo: true }, () => { throw new Error("no"); });',
    ),
    "mocha": javascript(
        {
            "scripts": {"test": "nyc mocha --bail -R dot 'test/*.test.js'"},
            "devDependencies": {"mocha": "^10.2"},
        },
        "cart.js",
        "module.exports = { total };\n",
        'const assert = require("assert"), { total } = require("../cart"), test = it;\n',
        "assert.strictEqual(%s, %s)",
        symptom="2 !== 6",
        troubles={
            "test/troubles.test.js": "const test = it;\n"
            + SCRIPT_TROUBLES
            + 'describe("a", () => { before(() => { throw new Error("no database"); }); it("barred", () => {}); });',
            "test/broken.test.js": 'describe("b", () => { before(() => process.exit(1)); throw new Error("absent"); });',
        },
        outcomes=OUTCOMES | {"barred": "failed"},
    ),
    "bun": javascript(
        {
            "type": "module",
            "scripts": {"test": "bun test --coverage --bail"},
            "devDependencies": {"bun": "^1.3"},
        },
        "cart.ts",
        "export { total };\n",
        'import { describe, expect, test } from "bun:test";\nimport { total } from "../cart";\n',
        "expect(%s).toBe(%s)",
        symptom="Expected: 6 Received: 2",
        expected_failure='test.failing("xfails", () => { throw new Error("no"); });',
    ),
    "go": Sample(
        tool="go",
        files={"go.mod": "module example.com/till\n\ngo 1.19\n", "cart.go": GO, "cart_test.go": GO_TEST},
        fix={"cart.go": fixed(GO), "cart_test.go": GO_TEST + GO_NEW},
        new_test="cart_test.go::TestMany",
        symptom="got 2",
        source="cart.go",
        troubles={
            "troubles/all_test.go": GO_TROUBLES,
            "broken/a_test.go": "package broken\nvar x = absent\n",
        },
        outcomes=OUTCOMES | {"panics": "failed", "part": "failed"},
        unloadable="broken/a_test.go",
    ),
    "cargo": Sample(
        tool="cargo",
        files={
            "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": RUST,
        },
        fix={"src/lib.rs": fixed(RUST).removesuffix("}\n") + RUST_NEW},
        new_test="src/lib.rs::tests::many",
        symptom="right: ",
        source="src/lib.rs",
        troubles={
            "tests/all.rs": "mod troubles;",
            "tests/troubles/mod.rs": RUST_TROUBLES,
            "tests/broken.rs": "use absent;",
        },
        outcomes=OUTCOMES | {"xfails": "xfailed"},
        unloadable="tests/broken.rs",
    ),
}
