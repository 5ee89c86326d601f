"""The whole campaign, as JSON."""

from typing import Annotated

from boline.engine.campaign import Campaign, Report
from boline.engine.long_reply import LongReply
from boline.exchange.archive import archive_pieces
from boline.exchange.exports.download import Download, long_download
from boline.plugin.commands import about
from boline.world.world import World


class ExportCampaign(Report, frozen=True):
    """The whole campaign, secrets and all, as JSON from which `import campaign` makes an equal one."""

    usage = "export campaign"
    example = "export campaign"

    journal: Annotated[bool, about("With its past: the log, the ledger, undo and redo.")] = True

    def report(self, world: World, campaign: Campaign) -> LongReply[Download]:
        return long_download(archive_pieces(campaign, journal=self.journal), world.settings.title, "json", secrets=True)
