"""Finding what each system gives the pages."""

from functools import cache
from pathlib import Path

from boline.commands import command_named
from boline.engine.registry import REGISTRY
from boline.plugin.pages import SystemPages


@cache
def pages_of(system: str) -> SystemPages:
    part = REGISTRY.systems[system].part("pages")
    return part.PAGES if part else SystemPages()


def all_pages() -> list[SystemPages]:
    return [pages_of(system) for system in REGISTRY.systems]


def own_commands(system: str) -> list[str]:
    """Those that need a button, for want of any page."""
    commands = () if pages_of(system).phone else REGISTRY.systems[system].command_modules()
    return [name for name in commands if command_named(name).players]


def folder_of(system: str) -> Path:
    return Path(REGISTRY.systems[system].folder, "pages")


@cache
def parts_for(place: str) -> list[str]:
    """The templates that the systems have for this place in a shared page."""
    part = f"parts/{place}.html"
    return [f"{system}/{part}" for system in REGISTRY.systems if (folder_of(system) / "templates" / part).exists()]


@cache
def styles() -> bytes:
    """All in one, since any system's form may open over any page."""
    files = (folder_of(system) / "style.css" for system in REGISTRY.systems)
    return b"\n".join(file.read_bytes() for file in files if file.exists())
