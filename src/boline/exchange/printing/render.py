"""Setting a template in type."""

from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from boline.text import count, ordinal

if TYPE_CHECKING:
    from jinja2 import Environment

Paper = Literal["a4", "letter"]

_HERE = Path(__file__).parent
_FACES = _HERE.parent.parent / "web" / "vendor"


def _face(name: str) -> str:
    return b64encode((_FACES / f"{name}.woff2").read_bytes()).decode()


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"ordinal": ordinal, "counted": count}
    environment.globals["face"] = _face
    return environment


def render(template: str, **matter: object) -> str:
    return _environment().get_template(f"{template}.html").render(matter)
