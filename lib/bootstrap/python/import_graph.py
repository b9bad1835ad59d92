"""Records which modules each module imports."""

from __future__ import annotations

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


class ImportGraph:
    """Records while it is entered as a context manager."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = {}
        self.original_import = builtins.__import__

    def __enter__(self) -> None:
        builtins.__import__ = self.record_import

    def __exit__(self, *_error: object) -> None:
        builtins.__import__ = self.original_import

    def record_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        module = self.original_import(name, globals, locals, fromlist, level)
        if globals:
            if level:
                name = f"{globals['__package__'].rsplit('.', level - 1)[0]}.{name}".rstrip(".")
            for imported_name in (name, *(f"{name}.{attribute}" for attribute in fromlist or ())):
                if imported_name in sys.modules:
                    self.add_import(globals.get("__name__", ""), imported_name)
        return module

    def add_import(self, importer_name: str, imported_name: str) -> None:
        self.imports.setdefault(importer_name, set()).add(imported_name)

    def find_closure(self, name: str) -> set[str]:
        """Returns `name` with every module that importing it loads."""
        closure = set()
        pending_names = [name]
        while pending_names:
            name = pending_names.pop()
            if name and name not in closure:
                closure.add(name)
                pending_names += [name.rpartition(".")[0], *self.imports.get(name, ())]
        return closure
