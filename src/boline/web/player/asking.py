"""The odds of what a half-filled form would do."""

from collections.abc import Mapping

from boline.commands import command_named
from boline.web.quotes import Quote, quoted
from boline.web.seats import Visit
from boline.world.fields import build, fields_of

Given = Mapping[str, object]


def filled_in(visit: Visit, command: str) -> dict[str, object]:
    """The command's fields that the address gives, for the seat's own character."""
    given: dict[str, object] = {}
    for field in fields_of(command_named(command)):
        if values := list(filter(None, visit.request.query_params.getlist(field.key))):
            given[field.key] = values if field.many else values[-1]
    return given | {"name": visit.name}


def quote(visit: Visit, command: str, given: Given) -> Quote:
    return quoted(lambda: visit.campaign.odds(build(command_named(command), given), viewer=visit.viewer))
