"""What a hook needs that can be prepared without running it: its bytecode, standard modules and regular expressions.

The script's text names the first modules. Each run reports what else it had to load, as hints for later processes.
"""

from __future__ import annotations

import json
import os
import re
import sys
import warnings

from job_request import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Literal

    from preloaded_modules import PreloadedModules

# Importing one of these prints nothing, starts no thread, and does not depend on the call.
PRELOADABLE_PACKAGES = frozenset(
    """__future__ abc argparse array ast asyncio base64 binascii bisect bz2 calendar collections concurrent configparser
    contextlib contextvars copy csv dataclasses datetime decimal difflib dis email encodings enum errno fcntl filecmp
    fileinput fnmatch fractions functools getopt getpass gettext glob gzip hashlib heapq hmac html http importlib inspect
    ipaddress itertools json keyword linecache locale logging lzma math mimetypes numbers operator optparse pathlib
    pickle pkgutil platform pprint pwd queue random re secrets select selectors shlex shutil signal socket sqlite3 ssl
    statistics string struct subprocess sysconfig tarfile tempfile textwrap threading token tokenize tomllib traceback
    types typing unicodedata urllib uuid warnings weakref xml zipfile zlib zoneinfo _strptime""".split()
)
# A process pool imports `multiprocessing`, which keeps a reference to the `__main__` of that time.
EXCLUDED_SUFFIXES = (".__main__", ".futures.process")
IMPORT_PATTERN = r"(?m)^(?:from +([\w.]+) +import|import +([\w., ]+))"
HINT_FD = 6
MAX_READ_BYTES = 64 * 1024
# With the exit code, this is what a pipe delivers in one piece.
MAX_REPORT_BYTES = 4095


class WarningFilter:
    """Unlike `catch_warnings`, this keeps the list of filters, to which the interpreter holds its own reference."""

    def __init__(self, action: Literal["error", "ignore"]) -> None:
        self.action = action
        self.original_filters = list(warnings.filters)

    def __enter__(self) -> None:
        warnings.simplefilter(self.action)

    def __exit__(self, *_error: object) -> None:
        warnings.resetwarnings()
        warnings.filters.extend(self.original_filters)  # type: ignore[attr-defined]


class ReadAhead:
    def __init__(self, script: str, modules: PreloadedModules) -> None:
        """`script` is empty if there is none to read."""
        self.modules = modules
        self.source = b""
        self.code: CodeType | None = None
        # Only a string literal of the script is compiled ahead, so no data of one call reaches another.
        self.literal_indices: dict[str, int] = {}
        self.known_hints: set[str] = set()
        self.hint_offset = 0
        # The hook must print its own warnings, so whatever causes one is not prepared.
        with modules, WarningFilter("error"):
            if script:
                self.read_script(os.path.join(os.getcwd(), script))
            warm_up_runtime()

    def read_script(self, path: str) -> None:
        """An error exits the process, which could only decline each job."""
        self.source = read_file(path)
        try:
            self.code = compile(self.source, path, "exec", dont_inherit=True)
            self.add_literals(self.code.co_consts)
        except (SyntaxError, Warning):
            with WarningFilter("ignore"):
                self.add_literals(compile(self.source, path, "exec", dont_inherit=True).co_consts)
        for package_name, name_list in re.findall(IMPORT_PATTERN, self.source.decode("latin-1")):
            for name in [package_name] if package_name else name_list.split(","):
                preload_module(name.strip().partition(" ")[0])

    def add_literals(self, constants: tuple[object, ...]) -> None:
        for constant in constants:
            if isinstance(constant, str):
                self.literal_indices.setdefault(constant, len(self.literal_indices))
            else:
                self.add_literals(constant if isinstance(constant, tuple) else getattr(constant, "co_consts", ()))

    def get_code(self, source: bytes, file_name: str) -> CodeType:
        if self.code and (source, file_name) == (self.source, self.code.co_filename):
            return self.code
        return compile(source, file_name, "exec", dont_inherit=True)

    def apply_new_hints(self) -> bool:
        """Returns whether there were any."""
        hints = os.pread(HINT_FD, MAX_READ_BYTES, self.hint_offset).rpartition(b"\n")[0]
        if not hints:
            return False
        self.hint_offset += len(hints) + 1
        literals = list(self.literal_indices)
        with self.modules, WarningFilter("error"):
            for hint in hints.decode("latin-1").split("\n"):
                self.known_hints.add(hint)
                kind, _, value = hint.partition(" ")
                if kind == "import":
                    preload_module(value)
                elif kind == "compile":
                    precompile_pattern(literals, *value.partition(" ")[::2])
        return True

    def close_hints(self) -> None:
        os.close(HINT_FD)

    def collect_hints(self) -> bytes:
        """Returns what the hook, which has run, had to load itself."""
        hints = {f"import {name}" for name in self.modules.list_modules_loaded_by_hook() if is_preloadable(name)}
        for _type, pattern, flags in list(getattr(re, "_cache", ())):
            if isinstance(pattern, str) and pattern in self.literal_indices:
                hints.add(f"compile {self.literal_indices[pattern]} {int(flags)}")
        return os.fsencode("".join(f"{hint}\n" for hint in hints - self.known_hints))[:MAX_REPORT_BYTES]


def warm_up_runtime() -> None:
    """Runs the code that most hooks use."""
    re.search(r"^(a|[b-d])\s+\w*?\.", json.dumps(json.loads('{"a": [1, "b"]}')), re.IGNORECASE)
    os.path.realpath(os.getcwd())


def is_preloadable(name: str) -> bool:
    return name.partition(".")[0] in PRELOADABLE_PACKAGES and not name.endswith(EXCLUDED_SUFFIXES)


def preload_module(name: str) -> None:
    if is_preloadable(name) and name not in sys.modules:
        try:
            __import__(name)
        except (ImportError, ValueError, Warning):
            pass


def precompile_pattern(literals: list[str], index: str, flags: str) -> None:
    try:
        # `re.DEBUG` prints the pattern.
        re.compile(literals[int(index)], int(flags) & ~re.DEBUG.value)
    except (re.error, IndexError, ValueError, Warning):
        pass
