"""The whole campaign, as JSON."""

from typing import Annotated, Any

from boline.engine.campaign import Campaign, JournalCommand
from boline.exchange.archive import archive_text
from boline.exchange.exports.download import download
from boline.plugin.commands import Answer, about
from boline.world.world import World


class ExportCampaign(JournalCommand, frozen=True):
    """The whole campaign, secrets and all, as JSON from which `import campaign` makes an equal one."""

    usage = "export campaign"
    example = "export campaign"

    journal: Annotated[bool, about("With its past: the log, the ledger, undo and redo.")] = True

    def recall(self, world: World, campaign: Campaign) -> Answer[Any]:
        return download(archive_text(campaign, journal=self.journal), world.settings.title, "json", secrets=True)
