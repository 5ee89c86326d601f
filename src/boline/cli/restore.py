"""A new campaign file from a campaign's JSON."""

from typing import Annotated

from msgspec import structs

from boline.cli.call import Call, FileCommand
from boline.cli.console import show_progress
from boline.cli.current import named_path
from boline.cli.files import file_for
from boline.engine.reply import Reply
from boline.exchange.archive import LARGEST, restore
from boline.plugin.commands import about
from boline.text import count

STEPS_A_REPORT = 2_000


class ImportCampaign(FileCommand, frozen=True):
    """Make a new campaign file from what `export campaign` wrote, where --campaign says. It never overwrites."""

    usage = "import campaign FILE"
    example = "import campaign magdeburg.json --campaign restored.boline"

    file: Annotated[bytes, about(f"The JSON, of up to {LARGEST // 2**20} MB.", largest=LARGEST)]

    def run(self, call: Call) -> Reply:
        try:
            made = restore(self.file, lambda title: named_path(call.path) or file_for(title), _report)
        finally:
            show_progress("")
        size = f"{count(made.records, 'record')} and {count(made.entries, 'journal entry', 'journal entries')}"
        text = f"{made.title} is restored to {made.path}, with {size}. `boline open` makes it the current campaign."
        return Reply(text, structs.asdict(made))


def _report(done: int, steps: int) -> None:
    if done % STEPS_A_REPORT == 0:
        show_progress(f"Importing the journal: {done / steps:.0%}")
