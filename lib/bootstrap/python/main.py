"""The main script of a warm Python process. Waits for a job request, then runs one hook as `__main__`.

docs/architecture.md describes the protocol. If this exits before it reports the start, the hook starts cold.
This directory runs on the user's interpreter: keep it valid on Python 3.9.
"""

import sys

STARTUP_MODULES = frozenset(sys.modules)
HAS_SCRIPT_DIRECTORY_IN_PATH = not (sys.flags.isolated or getattr(sys.flags, "safe_path", False))
HOOK_PATH = sys.path[HAS_SCRIPT_DIRECTORY_IN_PATH:]
# The standard library is a zip file and two directories, after the entries of PYTHONPATH.
ARCHIVE_NAME = f"/python{sys.version_info.major}{sys.version_info.minor}"
ARCHIVE_INDEX = next(index for index, path in enumerate(HOOK_PATH) if ARCHIVE_NAME in path and path.endswith(".zip"))
STANDARD_PATH = HOOK_PATH[ARCHIVE_INDEX : ARCHIVE_INDEX + 3]

# Until the hook starts, no import can find user code or write to this package.
OWN_DIRECTORY = __file__.rpartition("/")[0]
sys.path[:] = [OWN_DIRECTORY, *STANDARD_PATH]
DISABLES_BYTECODE, sys.dont_write_bytecode = sys.dont_write_bytecode, True

from import_graph import ImportGraph

IMPORT_GRAPH = ImportGraph()
with IMPORT_GRAPH:
    import gc
    import os

    import finalization
    import fork_server
    import startup_state
    from job_request import JobRequest, read_file
    from preloaded_modules import PreloadedModules
    from read_ahead import ReadAhead

sys.path[:] = STANDARD_PATH
sys.dont_write_bytecode = DISABLES_BYTECODE

REQUEST_FD = 3
STATUS_FD = 4
STARTUP_FD = 5
READY_MARKER = b"R"
FORK_SERVER_MARKER = b"F"
STARTED_MARKER = b"S"


def main() -> None:
    for name, module in list(sys.modules.items()):
        if name != "__main__" and os.path.dirname(getattr(module, "__file__", None) or "") == OWN_DIRECTORY:
            del sys.modules[name]
    kind, _, script = os.fsdecode(read_file(STARTUP_FD)).partition("\0")
    if kind != "required" and startup_state.may_differ_from_cold_start(kind == "inline", STANDARD_PATH):
        os._exit(1)
    host_pid = os.getppid()
    startup_files = startup_state.list_startup_files(HOOK_PATH)
    change_times = startup_state.read_change_times(startup_files)
    modules = PreloadedModules(IMPORT_GRAPH, STARTUP_MODULES, STANDARD_PATH)
    read_ahead = ReadAhead(script, modules)
    read_ahead.apply_new_hints()
    server = serve_forks(read_ahead, modules)
    read_ahead.close_hints()
    hook_pid = os.getpid()
    # Makes later collections cheaper, and limits `gc.get_objects` to the hook's objects.
    gc.freeze()

    os.write(STATUS_FD, READY_MARKER)
    if server:
        server.prefault_memory(REQUEST_FD)
    request = JobRequest(read_file(REQUEST_FD))
    if kind != "required" and startup_state.read_change_times(startup_files) != change_times:
        os._exit(1)
    try:
        code = read_ahead.get_code(request.read_source(), request.script_path or "<string>")
    except (OSError, SyntaxError, ValueError):
        os._exit(1)
    sys.path[:] = [request.get_script_directory(), *HOOK_PATH] if HAS_SCRIPT_DIRECTORY_IN_PATH else HOOK_PATH
    if kind != "required" and modules.would_reimport_asyncio():
        os._exit(1)
    request.apply_arguments_and_variables()
    main_module = sys.modules["__main__"] = request.create_main_module("__annotations__" in globals())
    os.write(STATUS_FD, STARTED_MARKER)
    os.close(STATUS_FD)

    try:
        exit_code = 0
        try:
            exec(code, vars(main_module))
        except SystemExit as system_exit:
            if system_exit.code is not None and type(system_exit.code) is not int:
                raise
            exit_code = system_exit.code or 0
        except BaseException as error:
            finalization.hide_bootstrap_frames(error)
            raise

        try:
            if finalization.run_exit_handlers(modules.list_modules_loaded_by_hook()):
                # If the host has exited, the path may refer to a descriptor of another process.
                may_report = (os.getppid(), os.getpid()) == (host_pid, hook_pid)
                status_pipe_path = request.status_pipe_path if may_report else ""
                finalization.report_and_exit(exit_code, read_ahead.collect_hints(), status_pipe_path)
        except Exception:  # noqa: BLE001, S110 - normal finalization handles any state that the hook left
            pass
        raise SystemExit(exit_code)
    finally:
        gc.unfreeze()


def serve_forks(read_ahead: ReadAhead, modules: PreloadedModules) -> "fork_server.ForkServer | None":
    """Returns the server in each fork, and None in this process if it is to run a job itself."""
    with modules:
        server = fork_server.create_server()

    if not server:
        return None
    gc.freeze()
    os.write(STATUS_FD, FORK_SERVER_MARKER)
    while server.wait_for_fork_request():
        if read_ahead.apply_new_hints():
            gc.freeze()
        if server.fork_process():
            return server
    return None


main()
