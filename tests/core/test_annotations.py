"""From Python 3.14 an annotation is evaluated when it is asked for, by which time its class has all its names."""

import ast
import inspect
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import get_type_hints

import boline

MODULES = [each.name for each in pkgutil.walk_packages(boline.__path__, "boline.") if each.name != "boline.__main__"]


def source_of(module):
    return ast.parse(Path(module.__file__).read_bytes())


def imports_for_checking(module):
    names = {}
    for part in source_of(module).body:
        if isinstance(part, ast.If) and ast.unparse(part.test) == "TYPE_CHECKING":
            exec(compile(ast.Module(part.body, []), module.__file__, "exec"), dict(vars(module)), names)
    return names


def annotated_in(owner, module):
    """Each class and function that a module defines, with methods and properties."""
    for member in vars(owner).values():
        for wrapper in ("__func__", "fget", "func", "__wrapped__"):
            member = getattr(member, wrapper, member)
        if (inspect.isclass(member) or inspect.isfunction(member)) and member.__module__ == module.__name__:
            yield member
            if inspect.isclass(member):
                yield from annotated_in(member, module)


def test_every_annotation_resolves(monkeypatch):
    modules = [import_module(name) for name in MODULES]
    for module in modules:
        for name, value in imports_for_checking(module).items():
            monkeypatch.setattr(module, name, value, raising=False)
    annotated = [each for module in modules for each in annotated_in(module, module)]
    assert {boline.Campaign, boline.Campaign.do, boline.Campaign.create.__func__} <= set(annotated)
    faults = []
    for each in annotated:
        try:
            get_type_hints(each, include_extras=True)
        except Exception as fault:
            faults.append(f"{each.__module__}.{each.__qualname__}: {fault!r}")
    assert faults == []
