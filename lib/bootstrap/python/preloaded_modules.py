"""Standard modules that were imported before the call. A hook finds each only once it imports it, as in a cold start."""

from __future__ import annotations

import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from import_graph import ImportGraph

ModuleSpec = sys.modules["_frozen_importlib"].ModuleSpec


class PreloadedModules:
    """A finder and loader. What is imported while it is entered as a context manager is hidden afterwards."""

    def __init__(self, graph: ImportGraph, startup_names: frozenset[str], standard_path: list[str]) -> None:
        self.graph = graph
        self.startup_names = startup_names
        self.standard_path = standard_path
        self.modules: dict[str, Any] = {}
        # The modules that each one imports, directly or not, and the top-level names of the preloaded ones among them.
        self.closures: dict[str, tuple[dict[str, Any], set[str]]] = {}
        # The submodules that were removed from their package's attributes.
        self.unbound_names: set[str] = set()
        self.directory_listings: dict[str, tuple[int, set[str]]] = {}
        sys.meta_path.insert(0, self)  # type: ignore[arg-type]

    def __enter__(self) -> None:
        self.restore_modules(self.modules)
        self.graph.__enter__()

    def __exit__(self, *_error: object) -> None:
        self.graph.__exit__()
        self.modules = {name: module for name, module in sys.modules.items() if name not in self.startup_names}
        for name, module in self.modules.items():
            # A package may register a submodule without importing it.
            if getattr(getattr(module, "__spec__", None), "name", None) != name:
                self.graph.add_import(name.rpartition(".")[0], name)
        for name in self.modules:
            closure_names = self.graph.find_closure(name) - {"__main__"}
            closure = {key: sys.modules[key] for key in closure_names if key in sys.modules}
            self.closures[name] = (closure, {key.partition(".")[0] for key in closure if key in self.modules})
        for name, module in self.modules.items():
            package_name, _, attribute = name.rpartition(".")
            package = sys.modules.get(package_name)
            is_imported_by_package = package_name in self.closures and name in self.closures[package_name][0]
            if package and not is_imported_by_package and vars(package).get(attribute) is module:
                delattr(package, attribute)
                self.unbound_names.add(name)
        for name in self.modules:
            del sys.modules[name]

    def list_modules_loaded_by_hook(self) -> set[str]:
        return sys.modules.keys() - self.startup_names - self.modules.keys()

    def restore_modules(self, modules: dict[str, Any]) -> None:
        if "logging" in modules and "logging" not in sys.modules:
            # The origin of `relativeCreated`, in nanoseconds from Python 3.13.
            logging = modules["logging"]
            logging._startTime = time.time_ns() if isinstance(logging._startTime, int) else time.time()

        sys.modules.update(modules)
        for name in self.unbound_names.intersection(modules):
            package_name, _, attribute = name.rpartition(".")
            setattr(sys.modules[package_name], attribute, modules[name])

    def would_reimport_asyncio(self) -> bool:
        """Its C module would keep raising the exception classes of the preloaded copy."""
        return "asyncio" in self.modules and self.is_shadowed(self.closures["asyncio"][1])

    def is_shadowed(self, package_names: set[str]) -> bool:
        for directory in sys.path:
            if directory == self.standard_path[1]:
                return False
            if not self.list_module_names(str(directory) or ".").isdisjoint(package_names):
                return True
        return True

    def list_module_names(self, directory: str) -> set[str]:
        try:
            mtime = os.stat(directory).st_mtime_ns
            listed_mtime, names = self.directory_listings.get(directory, (None, set()))
            if mtime != listed_mtime:
                file_names = os.listdir(directory)
                names = {name.partition(".")[0] for name in file_names if name.endswith((".py", ".pyc", ".so"))}
                # A directory without `__init__` is a namespace package, which never shadows a module.
                for name in self.modules.keys() & file_names:
                    if os.path.exists(f"{directory}/{name}/__init__.py"):
                        names.add(name)
                self.directory_listings[directory] = (mtime, names)
        except (OSError, ValueError):
            return set()
        return names

    def find_spec(self, name: str, _path: object = None, target: object = None) -> object:
        """Returns None if the import could load any other module than the preloaded ones."""
        if name not in self.modules or target:
            return None
        closure, package_names = self.closures[name]
        is_replaced = any(sys.modules.get(key, module) is not module for key, module in closure.items())
        if is_replaced or self.is_shadowed(package_names):
            return None
        original_spec = self.modules[name].__spec__
        spec = ModuleSpec(name, self, loader_state=original_spec)
        # A module that the hook imports may read these through `importlib.util.find_spec`.
        for attribute in ("origin", "submodule_search_locations", "has_location"):
            setattr(spec, attribute, getattr(original_spec, attribute, None))
        return spec

    def create_module(self, spec: Any) -> object:
        self.restore_modules(self.closures[spec.name][0])
        return self.modules[spec.name]

    def exec_module(self, module: Any) -> None:
        module.__spec__ = module.__spec__.loader_state
