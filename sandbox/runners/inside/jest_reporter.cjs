// A Jest reporter that appends one JSON line to the gate's report for each thing that happens.
const { emit, relative, result } = require("./events.cjs");

const STATUS = { passed: "passed", failed: "failed" };

function report(file, test) {
  const titles = [...test.ancestorTitles, test.title];
  result(file, titles, STATUS[test.status] || "skipped", (test.failureMessages || []).join("\n"));
}

module.exports = class {
  onTestStart(test) {
    emit("collected");
    emit("loading", relative(test.path));
  }

  onTestCaseStart(test, { ancestorTitles, title }) {
    const file = relative(test.path);
    emit("test", file, `${file}::${[...ancestorTitles, title].join(" > ")}`);
  }

  onTestCaseResult(test, outcome) {
    report(relative(test.path), outcome);
  }

  onTestResult(test, { testResults, testExecError, failureMessage }) {
    const file = relative(test.path);
    emit("again", file);
    testResults.forEach((outcome) => report(file, outcome));
    if (testExecError && testResults.length) {
      result(file, ["(between tests)"], "failed", testExecError.message || failureMessage);
    } else if (testExecError) {
      emit("unloaded", file, "unloadable", String(testExecError.message || ""), String(failureMessage || ""));
    }
    emit("done", file);
  }

  onRunComplete() {
    emit("finished");
  }
};
