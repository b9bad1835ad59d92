"""What Python reads only at its start, and which a warm process therefore cannot read again."""

from __future__ import annotations

import os
import sys

from job_request import read_file


def may_differ_from_cold_start(is_inline: bool, standard_path: list[str]) -> bool:
    """True if no job could be run exactly."""
    for name in ("sitecustomize", "usercustomize"):
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and os.path.dirname(file) not in standard_path:
            return True
    # From 3.13, tracebacks quote the source text of `-c`.
    return sys.version_info < (3, 9) or (is_inline and sys.version_info >= (3, 13))


def list_startup_files(search_path: list[str]) -> list[str]:
    """Lists the paths that decided `search_path`, and that change when a package is installed."""
    user_site_directory = getattr(sys.modules.get("site"), "USER_SITE", None) or ""
    paths = [*search_path, user_site_directory, f"{sys.prefix}/pyvenv.cfg"]
    for directory in filter(os.path.isdir, (path for path in search_path if path.endswith("-packages"))):
        for file in (f"{directory}/{name}" for name in os.listdir(directory) if name.endswith(".pth")):
            lines = os.fsdecode(read_file(file)).splitlines()
            paths.append(file)
            paths += (os.path.join(directory, line.rstrip()) for line in lines if not line.startswith(("#", "import ")))
    return list(dict.fromkeys(paths))


def read_change_times(paths: list[str]) -> list[int | None]:
    return [os.stat(path).st_ctime_ns if os.access(path, os.F_OK) else None for path in paths]
