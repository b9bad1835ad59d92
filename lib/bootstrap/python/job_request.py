"""The hook that the runner asks this process to run."""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

HEADER_FIELD_COUNT = 5


def read_file(file: str | int) -> bytes:
    """Also closes `file` if it is a descriptor."""
    with open(file, "rb", buffering=0) as stream:
        return stream.read()


class JobRequest:
    """Decoded from NUL-terminated fields. A truncated request exits the process."""

    def __init__(self, encoded_request: bytes) -> None:
        fields = encoded_request.split(b"\0")[:-1]
        if len(fields) < HEADER_FIELD_COUNT:
            os._exit(1)
        argument_count, variable_count, status_pipe_path, inline_flag, entry = fields[:HEADER_FIELD_COUNT]
        variables_offset = HEADER_FIELD_COUNT + int(argument_count)
        if len(fields) != variables_offset + 2 * int(variable_count):
            os._exit(1)

        self.status_pipe_path = os.fsdecode(status_pipe_path)

        # If `inline_flag` is set, such as `-c`, then `entry` is source text. Otherwise it is a script path.
        self.inline_flag = os.fsdecode(inline_flag)
        self.entry = os.fsdecode(entry)
        self.script_path = "" if self.inline_flag else os.path.join(os.getcwd(), self.entry)
        self.args = list(map(os.fsdecode, fields[HEADER_FIELD_COUNT:variables_offset]))
        variable_fields = fields[variables_offset:]
        self.variables = list(zip(variable_fields[::2], variable_fields[1::2]))

    def read_source(self) -> bytes:
        return read_file(self.script_path) if self.script_path else os.fsencode(self.entry)

    def get_script_directory(self) -> str:
        return os.path.dirname(os.path.realpath(self.script_path)) if self.script_path else ""

    def apply_arguments_and_variables(self) -> None:
        for name, value in self.variables:
            os.environb[name] = value
        if hasattr(sys, "orig_argv"):
            entry_args = [self.inline_flag, self.entry] if self.inline_flag else [self.entry]
            sys.orig_argv[-1:] = [*entry_args, *self.args]
        sys.argv = [self.inline_flag or self.entry, *self.args]

    def create_main_module(self, has_annotations: bool) -> ModuleType:
        module = type(sys)("__main__")
        namespace = vars(module)
        if has_annotations:
            namespace["__annotations__"] = {}
        namespace.update(__builtins__=builtins, __loader__=sys.modules["_frozen_importlib"].BuiltinImporter)
        if self.script_path:
            loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", self.script_path)
            namespace.update(__file__=self.script_path, __cached__=None, __loader__=loader)
        return module
