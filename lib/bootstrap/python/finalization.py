"""Ends a hook. Interpreter finalization takes longer than a small hook, so it is skipped where it would only free memory."""

from __future__ import annotations

import atexit
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These keep state outside Python objects, which only interpreter finalization flushes.
NATIVE_STATE_MODULES = ("_ctypes", "_sqlite3", "_dbm", "_gdbm")


def hide_bootstrap_frames(error: BaseException) -> None:
    """Makes Python print `error` with a traceback that starts at the hook's first frame."""
    original_excepthook = sys.excepthook
    hook_traceback = error.__traceback__.tb_next if error.__traceback__ else None

    def print_exception(error_type: type[BaseException], value: BaseException, _traceback: object) -> None:
        original_excepthook(error_type, value.with_traceback(hook_traceback), hook_traceback)

    sys.excepthook = print_exception


def run_exit_handlers(hook_module_names: set[str]) -> bool:
    """Performs the first steps of finalization. Returns True if nothing else remains but to free memory."""
    if has_threads():
        return False
    flush_standard_streams()
    atexit._run_exitfuncs()
    flush_standard_streams()
    module_files = [getattr(sys.modules[name], "__file__", None) or "" for name in hook_module_names]
    objects = gc.get_objects()
    finalizable_types = {object_type for object_type in set(map(type, objects)) if hasattr(object_type, "__del__")}
    return (
        not has_threads()
        and sys.modules.keys().isdisjoint(NATIVE_STATE_MODULES)
        and not any(file.endswith(".so") and "lib-dynload" not in file for file in module_files)
        and all(is_finalized(item) for item in objects if type(item) in finalizable_types)
    )


def has_threads() -> bool:
    threading = sys.modules.get("threading")
    return bool(threading and threading.active_count() > 1)


def is_finalized(item: Any) -> bool:
    """True for a closed file, a finished generator and a reaped subprocess."""
    item_type = type(item)
    if item_type.__module__ == "_io":
        return bool(item.closed)
    if (item_type.__module__, item_type.__name__) == ("subprocess", "Popen"):
        return item.returncode is not None
    return item_type.__name__ == "generator" and item.gi_frame is None


def flush_standard_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        stream.flush()  # type: ignore[union-attr]


def report_and_exit(exit_code: int, hints: bytes, status_pipe_path: str) -> None:
    """Reports `exit_code` before exiting, because process teardown in the kernel also takes measurable time."""
    exit_status = exit_code & 0xFF
    try:
        status_fd = os.open(status_pipe_path, os.O_WRONLY | os.O_NONBLOCK)
        os.closerange(1, 3)
        os.write(status_fd, bytes([exit_status]) + hints)
    finally:
        os._exit(exit_status)
