// A Vitest reporter (0.25 and later) that appends one JSON line to the gate's report for each thing that happens.
import { createRequire } from "node:module";

const { emit, relative, result, text } = createRequire(import.meta.url)(process.env.AGENT_FIX_EVENTS);

const state = (task) => task.result?.state ?? task.mode;
const errors = (task) => (task.result?.errors ?? (task.result?.error ? [task.result.error] : [])).map(text).join("\n");
const tests = (task) => (task.tasks ? task.tasks.flatMap(tests) : [task]);

function walk(file, suite, titles, failure) {
  for (const task of suite.tasks) {
    const path = [...titles, task.name];
    // In a file that is both run and type-checked, only the run can fail the gate's planted test.
    if (task.file?.meta?.typecheck && state(task) === "pass" && /^planted[0-9a-f]{12}$/.test(task.name)) continue;
    if (task.tasks) walk(file, task, path, failure || errors(task));
    else if (state(task) === "fail") result(file, path, "failed", errors(task));
    else if (state(task) === "pass") result(file, path, task.fails ? "xfailed" : "passed");
    // A hook that fails leaves its tests marked as skipped.
    else result(file, path, failure ? "failed" : "skipped", failure || task.result?.note);
  }
  if (errors(suite) && tests(suite).every((task) => state(task) === "pass")) {
    result(file, [...titles, "(between tests)"], "failed", errors(suite));
  }
}

export default class {
  reported = new Set();

  onInit(vitest) {
    this.vitest = vitest;
    // Versions before 0.31 refuse --bail=0.
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) config.bail = 0;
  }

  onPathsCollected(paths = []) {
    if (!process.env.AGENT_FIX_LIST) return;
    paths.forEach((path) => emit("loading", relative(path)));
    emit("finished");
    process.exit(0);
  }

  onTestRunStart(specifications) {
    this.onPathsCollected(specifications.map((each) => each.moduleId));
  }

  onTestModuleQueued(module) {
    emit("loading", relative(module.moduleId));
  }

  onTaskUpdate(packs) {
    emit("collected");
    for (const [id] of packs) {
      const task = this.vitest.state.idMap.get(id);
      if (task?.filepath) this.report(task);
    }
  }

  report(task) {
    const file = relative(task.filepath);
    emit("loading", file);
    if (this.reported.has(task.id) || !["pass", "fail", "skip", "todo"].includes(state(task))) return;
    if (tests(task).some((test) => test.result?.state === "run")) return;
    this.reported.add(task.id);
    if (task.tasks.length) walk(file, task, task.projectName ? [`[${task.projectName}]`] : [], errors(task));
    else if (errors(task)) emit("unloaded", file, "unloadable", errors(task), errors(task));
    emit("done", file);
  }

  onFinished(files = [], unhandled = []) {
    files.forEach((task) => this.report(task));
    for (const error of unhandled) {
      if (error.VITEST_TEST_PATH) result(relative(error.VITEST_TEST_PATH), ["(unhandled error)"], "failed", text(error));
    }
    emit("finished");
  }

  onTestRunEnd(modules, unhandled) {
    this.onFinished(this.vitest.state.getFiles(), unhandled);
  }
}
