"""Reports how a launcher has started Python, and exits before the script runs.

It is imported through PYTHONPATH, or read from stdin. src/process/warm/probe.rs parses the output.
"""

import os
import sys

RETAINED_SUFFIX = "-hook-runner"


def retain_temporary_environment() -> str:
    """Renames an environment that uv would delete at its exit, if the runner asks for that. Returns the new path."""
    parent_directory, name = os.path.split(sys.prefix)
    is_temporary = name.startswith(".tmp") and os.path.basename(parent_directory).startswith("builds-v")
    if not is_temporary or sys.stdin.read() != "retain":
        return ""
    # Python would create this at its next start, which the runner would take for an installed package.
    for directory in sys.path:
        if directory.startswith(sys.prefix):
            os.makedirs(f"{directory}/__pycache__", exist_ok=True)
    os.rename(sys.prefix, sys.prefix + RETAINED_SUFFIX)
    return sys.prefix + RETAINED_SUFFIX


try:
    retained_directory = retain_temporary_environment()
    argv0 = getattr(sys, "orig_argv", [sys.executable])[0]
    launch = "\0".join([sys.executable, argv0, os.pathsep.join(sys.path), *map("=".join, os.environ.items()), ""])
    launch = launch.replace(sys.prefix, retained_directory or sys.prefix)
    sys.stdout.buffer.write(os.fsencode(f"hook-runner-probe\0{retained_directory}\0{launch}"))
    sys.stdout.flush()
finally:
    os._exit(0)
