"""A pytest plugin (4 to 9) that appends one JSON line to a report for each thing that happens.

PYTEST_DONT_REWRITE
"""

import collections
import contextlib
import faulthandler
import io
import json
import os
import re
import unittest
from typing import Any

import pytest
from _pytest.reports import CollectReport

# Options that would stop early, shuffle, retry, move tests to other processes or take over tracing.
OVERRIDES = {
    "maxfail": 0,
    "continue_on_collection_errors": True,
    "stepwise": False,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "usepdb": False,
    "tbstyle": "short",
    "showlocals": False,
    "color": "no",
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    "no_cov": True,
    "reruns": 0,
    "randomly_reorganize": False,
    "random_order_enabled": False,
    "random_order_bucket": "none",
    "random_order_seed": "default:1",
}
DETAILED_FAILURES = 200
SEVERITY = ["passed", "xfailed", "skipped", "failed"]
wrapper = pytest.hookimpl(hookwrapper=True, tryfirst=True)
innermost = pytest.hookimpl(hookwrapper=True, trylast=True)


@wrapper
def pytest_load_initial_conftests(early_config: Any) -> Any:
    # Leave no trace for the runs of pytest that tests start themselves.
    path = os.environ.pop("AGENT_FIX_JOB", None)
    if path:
        forget("PYTEST_PLUGINS", ",")
        forget("PYTHONPATH", os.pathsep)
        with io.FileIO(path) as file:
            job = json.loads(file.readall().decode())
        job["root"] = os.environ.pop("AGENT_FIX_ROOT")
        early_config.known_args_namespace.no_cov = True
        early_config.pluginmanager.register(Reporter(job))
    yield


def forget(variable: str, separator: str) -> None:
    rest = os.environ.pop(variable, "").split(separator)
    rest = [part for part in rest if __name__ not in part]
    if any(rest):
        os.environ[variable] = separator.join(rest)


def function_of(item: Any) -> str:
    parent = item.parent.nodeid
    if isinstance(item, pytest.Function):
        return str(parent + "::" + item.name.split("[")[0] if "[" in item.name else item.nodeid)
    # Examples in documents and data files are often named after their line.
    return str(parent if re.search(r"\d", item.name) else item.nodeid)


def describe(report: Any) -> Any:
    """One line, and the whole story."""
    if hasattr(report, "wasxfail"):
        return str(report.wasxfail)[:500], ""
    if isinstance(report.longrepr, tuple):
        return str(report.longrepr[2])[:500], ""
    text = str(report.longrepr)
    crash = getattr(report.longrepr, "reprcrash", None)
    errors = re.findall(r"^E +(\S.*)", text, re.MULTILINE) or text.strip().splitlines()[-1:]
    named = [place for place, line in enumerate(errors) if re.match(r"[\w.]*(Error|Exception)\b", line)]
    message = crash.message if crash else "\n".join(errors[named[-1] if named else -1 :])
    details = text if len(text) < 6000 else text[:3000] + "\n[...]\n" + text[-3000:]
    return with_difference(message)[:500], details


def with_difference(message: str) -> str:
    """pytest shortens the sides of a comparison, often until they look alike, and tells them apart below."""
    first, newline, rest = message.partition("\n")
    differences = re.findall(r"^ +([-+] .*|.* != .*|(?:Left|Right) contains one .*)", rest, re.MULTILINE)
    if "..." in first and differences:
        first = "{} ({})".format(first, "; ".join(differences[:2]))
    return first + newline + rest


def malformed(path: str) -> bool:
    try:
        with io.FileIO(path) as file:
            compile(file.readall(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, OSError) as error:
        return path.endswith(".py") and isinstance(error, SyntaxError)
    return False


def plant(file: Any, name: str, as_unittest: bool) -> Any:
    """A failing test in the given file, which uses none of the file's fixtures."""

    def function() -> None:
        raise AssertionError("assert 1 == 2")

    if as_unittest:
        cls = type(name, (unittest.TestCase,), {name: lambda self: self.assertEqual(1, 2)})
        setattr(file.obj, name, cls)
        (item,) = file.ihook.pytest_pycollect_makeitem(collector=file, name=name, obj=cls).collect()
    elif hasattr(pytest.Function, "from_parent"):
        item = pytest.Function.from_parent(file, name=name, callobj=function)
    else:
        item = pytest.Function(name, parent=file, callobj=function)
    del item.fixturenames[:]
    return item


class Reporter:
    def __init__(self, job: Any) -> None:
        self.job = job
        self.paths, self.ids = set(job["paths"]), set(job["ids"])
        self.files = {file for file, _ in job["functions"]}
        self.functions = {function for _, function in job["functions"]}
        # Held here, out of reach of tests that patch these modules.
        self.open, self.encode, self.getpid = io.FileIO, json.JSONEncoder().encode, os.getpid
        self.pid, self.root = os.getpid(), os.path.realpath(job["root"]) + "/"
        self.collectors: Any = {}
        self.names: Any = {}
        self.planted: Any = set()
        self.failures = 0
        self.left = 0
        self.current = self.last = ("", "")
        """The file and id of the test that is running, and of the latest that was not planted."""
        self.reset()
        stack = os.open(job["stack"], os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        faulthandler.register(job["stack_signal"], stack)
        self.emit("started")

    def emit(self, *event: Any) -> None:
        if self.getpid() == self.pid:  # A test may fork.
            with self.open(self.job["report"], "a") as report:
                report.write(("\n" + self.encode(event)).encode())

    def reset(self) -> None:
        self.status, self.message, self.details, self.skipped_parts = "passed", "", "", 0
        self.called, self.planting, self.hidden = False, False, ""

    def path(self, node: Any) -> str:
        full = str(getattr(node, "path", None) or node.fspath) + "/"
        return (full[len(self.root) :] if full.startswith(self.root) else full).rstrip("/")

    def whole(self, path: str) -> bool:
        parts = path.split("/")
        above = ("/".join(parts[:end]) for end in range(len(parts) + 1))
        return bool(self.job["everything"]) or not self.paths.isdisjoint(above)

    @wrapper
    def pytest_cmdline_main(self, config: Any) -> Any:
        for name, value in OVERRIDES.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        path = self.path(collector)
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if path in self.job["avoid"] or (is_file and path not in self.files and not self.whole(path)):
            return CollectReport(collector.nodeid, "passed", None, [])
        self.collectors[collector.nodeid] = path
        self.emit("loading", path)
        return None

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            path = self.collectors.get(report.nodeid, "")
            status = "skipped" if report.skipped else "unloadable"
            self.emit("unloaded", path, status, *describe(report), malformed(self.root + path))

    @wrapper
    def pytest_collection_modifyitems(self, items: Any) -> Any:
        self.emit("loading", "")  # From here on, no single file is to blame for a crash.
        if (yield).excinfo:
            return
        self.names = {item: (item.nodeid, function_of(item), self.path(item)) for item in items}
        items[:] = self.select(items)
        self.emit("collected")
        if self.job["list_only"]:
            for item in items:
                self.begin(item)
                self.emit("result", *self.current, "skipped", "", "", 0)
            del items[:]
        self.left = len(items)
        if self.job["plant"]:
            items[:] = self.with_planted(items)

    def begin(self, item: Any) -> None:
        test, function, path = self.names.get(item) or (item.nodeid, function_of(item), self.path(item))
        self.current = (path, test)
        self.emit("test", path, test, function)

    def select(self, items: Any) -> Any:
        done = collections.Counter(self.job["done"])
        # Where no id of a function is among those asked for, its ids change from run to run.
        exact = {function for test, function, _ in self.names.values() if test in self.ids}
        for item in list(items):
            test, function, path = self.names[item]
            if (function in self.functions or self.whole(path)) and (
                function not in exact or test in self.ids
            ):
                done[function] -= 1
                if done[function] < 0:
                    yield item

    def with_planted(self, items: Any) -> Any:
        """One after each file's last test, and one more after the last file that uses unittest."""
        last = {item.getparent(pytest.File): item for item in items}
        classes = [(getattr(item, "cls", None) or object, item) for item in items]
        units = [item.getparent(pytest.File) for cls, item in classes if issubclass(cls, unittest.TestCase)]
        for item in list(items):
            yield item
            file = item.getparent(pytest.File)
            if file is not None and last[file] is item:
                for as_unittest in [False, True] if file in units[-1:] else [False]:
                    # Not every collector takes one. The gate insists on at least one in the suite.
                    with contextlib.suppress(Exception):
                        planted = plant(file, "test_" + self.job["plant"] + "s" * as_unittest, as_unittest)
                        self.planted.add(planted)
                        yield planted

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Any:
        self.reset()
        self.planting = item in self.planted
        self.begin(item)
        if not self.planting:
            self.last = self.current
            self.left -= 1
        outcome = yield
        if outcome.excinfo is None:
            if self.status == "passed" and (self.hidden or not self.called):
                self.status, self.message = "failed", self.hidden or "The test was never run."
            self.emit("result", *self.current, self.status, self.message, self.details, self.skipped_parts)

    @innermost
    def pytest_runtest_call(self, item: Any) -> Any:
        if type(item) is pytest.Function:
            self.hidden = "The test was reported as passed, but its function was never called."
        yield

    @innermost
    def pytest_pyfunc_call(self) -> Any:
        # A witness beneath the hooks and methods with which code could pass off one test as green.
        error = (yield).excinfo
        self.hidden = f"The test was reported as passed, but raised {error[0].__name__}." if error else ""

    def pytest_runtest_logreport(self, report: Any) -> None:
        status = "xfailed" if hasattr(report, "wasxfail") and not report.failed else report.outcome
        if self.planting:
            if report.when == "call" or status != "passed":
                self.emit("result", *self.current, status, "", "", 0)
                # The file's teardown follows, and its outcome belongs to the test before.
                self.current = self.last
                self.emit("teardown", *self.current)
                self.reset()
                self.called = True
            return
        self.called = self.called or report.when == "call"
        if hasattr(report, "context") and report.skipped:
            self.skipped_parts += 1
        elif status in SEVERITY and SEVERITY.index(status) > SEVERITY.index(self.status):
            self.failures += report.failed
            self.status = status
            self.message, details = describe(report)
            self.details = details if self.failures <= DETAILED_FAILURES else ""

    @wrapper
    def pytest_runtestloop(self) -> Any:
        if (yield).excinfo is None and self.left <= 0:
            self.emit("finished")
