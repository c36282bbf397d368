"""Notes the first time that each watched line runs. It runs on the project's Python, so it keeps to 3.6.

Its text goes into the watched files themselves, so it is at work in every process that loads one.
"""

import io
import sys
import threading
from typing import Any

CO_OPTIMIZED = 1
TOOL = 4
"""An id that Python has set aside for no debugger, profiler or coverage tool."""


def watch(statements: Any) -> None:
    """Each has its first and last line in the calling module, its mark, and whether only a call counts."""
    module = sys._getframe(2)
    watched = vars(sys).setdefault("_agent_fix_watched", {})
    lines: Any = {}
    watched[module.f_code.co_filename] = lines
    for statement in statements:
        for line in range(statement[0], statement[1] + 1):
            lines.setdefault(line, []).append(statement)
    create = io.FileIO

    def note(code: Any, line: int) -> None:
        waiting = watched.get(code.co_filename, {})
        for statement in waiting.pop(line, []):
            if code.co_flags & CO_OPTIMIZED or not statement[3]:
                create(statement[2], "w").close()
            else:
                waiting.setdefault(line, []).append(statement)

    if sys.version_info >= (3, 12):
        monitor(note)
    else:
        trace(note, watched, module)


def monitor(note: Any) -> None:
    """Each line is reported once, so the tests run at their usual speed."""
    monitoring = vars(sys)["monitoring"]

    def on_line(code: Any, line: int) -> Any:
        note(code, line)
        return monitoring.DISABLE

    if not monitoring.get_tool(TOOL):
        monitoring.use_tool_id(TOOL, "agent-fix")
        monitoring.register_callback(TOOL, monitoring.events.LINE, on_line)
        monitoring.set_events(TOOL, monitoring.events.LINE)


def trace(note: Any, watched: Any, module: Any) -> None:
    settrace = sys.settrace

    def on_call(frame: Any, event: str, arg: Any) -> Any:
        return on_line if watched.get(frame.f_code.co_filename) else None

    def on_line(frame: Any, event: str, arg: Any) -> Any:
        if event == "line" and frame.f_lineno in watched.get(frame.f_code.co_filename, ()):
            note(frame.f_code, frame.f_lineno)
            if not any(watched.values()):
                settrace(None)
        return on_line

    threading.settrace(on_call)
    settrace(on_call)
    module.f_trace = on_line
