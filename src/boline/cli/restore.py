"""A new campaign file from a campaign's JSON."""

import sys
from typing import IO, Annotated

from msgspec import structs

from boline.cli.call import Call, FileCommand
from boline.cli.current import named_path
from boline.cli.files import file_for
from boline.engine.reply import Reply
from boline.errors import Refusal
from boline.exchange.archive import restore
from boline.plugin.commands import about
from boline.text import count


class ImportCampaign(FileCommand, frozen=True):
    """Make a new campaign file from what `export campaign` wrote, where --campaign says. It never overwrites."""

    usage = "import campaign FILE"
    example = "import campaign magdeburg.json --campaign restored.boline"

    file: Annotated[str, about("The JSON, or - for standard input.", path=True)]

    def run(self, call: Call) -> Reply:
        piped = self.file == "-"
        try:
            with open(sys.stdin.fileno() if piped else self.file, "rb", closefd=not piped) as file:
                return import_campaign(file, call)
        except OSError as fault:
            raise Refusal(f"{self.file} cannot be read: {fault.strerror}.") from None


def import_campaign(source: bytes | IO[bytes], call: Call) -> Reply:
    made = restore(source, lambda title: named_path(call.path) or file_for(title))
    size = f"{count(made.records, 'record')} and {count(made.entries, 'journal entry', 'journal entries')}"
    text = f"{made.title} is restored to {made.path}, with {size}. `boline open` makes it the current campaign."
    return Reply(text, structs.asdict(made))
