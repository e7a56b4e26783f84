"""Whose code a definition is, and what can be read from that code."""

import ast
import dis
import linecache
import sys
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

CODE = (ModuleType, type, FunctionType, BuiltinFunctionType)
# Libraries whose code goes by its name and the library's version, and is never read.
_VERSIONED = {"icop_pymoo", "pymoo", "numpy", "scipy", "pandas", "numba", "cma", "ioh", "autograd"}


def text(code: CodeType) -> str:
    """The source without comments or layout; or the bytecode, if the file is gone or changed."""
    linecache.checkcache(code.co_filename)
    definitions = _definitions("".join(linecache.getlines(code.co_filename)))
    tree = definitions.get((code.co_name, bytecode(code)))
    return bytecode(code) if tree is None else ast.unparse(tree)


def bytecode(code: CodeType) -> str:
    """The code as it runs, without its file or line numbers."""
    constants = [_constant_text(constant) for constant in code.co_consts]
    return repr((code.co_code.hex(), code.co_names, constants))


def _constant_text(constant: Any) -> str:
    if isinstance(constant, CodeType):
        return bytecode(constant)
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)


def names(code: CodeType, *operations: str) -> set[str]:
    """The names that the code gives to these bytecode operations."""
    return {name for operation, name in _instructions(code) if operation in operations}


def imports(function: FunctionType) -> list[ModuleType]:
    """The user's modules that the function imports when it runs, if they are loaded already."""
    package, wanted = function.__globals__.get("__package__") or "", set()
    steps = [step for step in _instructions(function.__code__) if step[0] != "EXTENDED_ARG"]
    for index, (operation, name) in enumerate(steps):
        if operation == "IMPORT_NAME":
            level = int(steps[index - 2][1])  # its leading dots
            start = package.rsplit(".", level - 1)[0] if level else ""
            parts = f"{start}.{name}".strip(".").split(".")
            wanted |= {".".join(parts[:end]) for end in range(1, len(parts) + 1)}
    return [sys.modules[name] for name in sorted(wanted) if is_users(sys.modules.get(name))]


def modules_named(function: FunctionType) -> set[str]:
    """The modules that a function imports, and the homes of the globals that it names."""
    code, variables = function.__code__, function.__globals__
    attributes, found = names(code, "LOAD_ATTR", "LOAD_METHOD"), names(code, "IMPORT_NAME")
    named = [variables[name] for name in names(code, "LOAD_GLOBAL") & variables.keys()]
    for module in [*filter(is_users, named), *imports(function)]:
        named += [vars(module)[name] for name in attributes & vars(module).keys()]
    return found | {module_name(each) for each in named if isinstance(each, CODE)}


def users_modules() -> list[ModuleType]:
    """All of the user's source files that have been imported."""
    return [
        module
        for name, module in sys.modules.copy().items()
        if not name.startswith("_")
        and is_users(module)
        and (vars(module).get("__file__") or "").endswith(".py")
    ]


def is_library(definition: Any) -> bool:
    """Whether a module, class or function is Python's, or of a library that we build on."""
    package = module_name(definition).partition(".")[0]
    if package in sys.stdlib_module_names:  # A user's own `test.py` or `code.py` may shadow it.
        file = _file(package)
        return package in sys.modules and (not file or file.startswith(sys.base_prefix))
    return package in _VERSIONED


def is_installed(definition: Any) -> bool:
    """Whether a module, class or function comes from Python or from any installed package."""
    module = module_name(definition)
    return is_library(definition) or (module != "__main__" and "-packages" in _file(module))


def is_users(module: Any) -> bool:
    """Whether this is a module of Python source that has not been installed."""
    if not isinstance(module, ModuleType) or is_installed(module):
        return False
    file = _file(module.__name__)
    return module.__name__ == "__main__" or not file or file.endswith(".py")


def module_name(definition: Any) -> str:
    """That of a module, or of the one in which a class or function is defined."""
    if isinstance(definition, ModuleType):
        return definition.__name__
    return getattr(definition, "__module__", None) or ""


def _file(module: str) -> str:
    """The module's file; or its package's, if it has none; or its folder."""
    for name in (module, module.partition(".")[0]):
        attributes = getattr(sys.modules.get(name), "__dict__", {})
        if file := attributes.get("__file__"):
            return file
    folders = list(attributes.get("__path__", []))
    return f"{folders[0]}/__init__.py" if folders else ""


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


@lru_cache(maxsize=4096)
def _instructions(code: CodeType) -> list[tuple[str, str]]:
    return [(i.opname, str(i.argval)) for part in _nested(code) for i in dis.get_instructions(part)]


@lru_cache(maxsize=64)
def _definitions(source: str) -> dict[tuple[str, str], ast.AST]:
    """Each `def` of a file, by its name and the bytecode that it compiles to."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
            compiled = compile(module, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}
    nodes = {
        (node.name, min([node.lineno, *(d.lineno for d in node.decorator_list)])): node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef)
    }
    return {
        (code.co_name, bytecode(code)): nodes[code.co_name, code.co_firstlineno]
        for code in _nested(compiled)
        if (code.co_name, code.co_firstlineno) in nodes
    }
