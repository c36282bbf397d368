"""Notes the first time that a watched line runs.

Its text goes into the watched files themselves, so it is at work in every process that loads one,
however that process was started.
"""

import io
import sys
import threading
from typing import Any

CO_OPTIMIZED = 1


def watch(lines: Any, mark: str) -> None:
    """`lines` maps a line of the calling module to whether it counts only during a call."""
    module = sys._getframe(2)
    watched = vars(sys).setdefault("_agent_fix_watched", {})
    watched[module.f_code.co_filename] = lines
    create, settrace = io.FileIO, sys.settrace

    def on_call(frame: Any, event: str, arg: Any) -> Any:
        return on_line if frame.f_code.co_filename in watched else None

    def on_line(frame: Any, event: str, arg: Any) -> Any:
        needs_call = watched.get(frame.f_code.co_filename, {}).get(frame.f_lineno)
        in_call = frame.f_code.co_flags & CO_OPTIMIZED
        if event == "line" and needs_call is not None and (in_call or not needs_call):
            create(mark, "w").close()
            watched.clear()
            settrace(None)
        return on_line

    getattr(threading, "settrace_all_threads", threading.settrace)(on_call)
    settrace(on_call)
    module.f_trace = on_line
