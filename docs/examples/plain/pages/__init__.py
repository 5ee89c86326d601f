"""A tab on the phone, and two commands on the referee's page of a character."""

from collections.abc import Mapping

from boline.plugin.pages import SheetFacts, SystemPages, WebPage


class PlainPages(SystemPages):
    phone = (WebPage("/ready", "plain/ready.html", tab="Ready", title="Choose the day's spells"),)

    def acts(self, sheet: SheetFacts, learns_by: str) -> Mapping[str, tuple[str, ...]]:
        return {"Magic": ("ready", "drop")} if sheet.system == "plain" else {}


PAGES = PlainPages()
