"""What stands round each page that needs no link."""

from boline.engine.views.house_rules import house_rules
from boline.plugin.charts import histogram
from boline.plugin.pages import Asker, Given, WebPage
from boline.web.pages.rendering import render, rulebooks
from boline.web.pages.systems import all_pages
from boline.world.world import World


class DicePage(WebPage[Asker]):
    def figures(self, asker: Asker, given: Given) -> dict[str, object]:
        quote = asker.quote(self.command, given)
        return {"quote": quote, "totals": quote.odds and histogram(quote.odds.outcomes.map(int))}


CALCULATORS = [
    *sorted((page for pages in all_pages() for page in pages.calculator), key=lambda page: page.path != "/"),
    DicePage("/dice", "calculator/dice.html", "roll", "calculator/dice_quote.html", "Dice", defaults={"dice": "3d6"}),
]
_TABS = {f"/calculator{page.path}": page.tab for page in CALCULATORS} | {"/compare/": "Compare", "/rules/": "Rules"}


def framed(template: str, world: World, here: str, /, **context: object) -> str:
    changed = [rule for rule in house_rules(world) if rule.changed]
    return render(template, here=here, tabs=_TABS, changed=changed, rules=rulebooks(world), **context)
