"""The pages that need no campaign and no link: the calculator, the comparison and the rules."""

from functools import partial

from boline.web.pages.calculator import calculators, comparison, rules
from boline.web.pages.calculator.frame import CALCULATORS
from boline.web.pages.routing import open_page

ROUTES = [
    *(open_page(f"/calculator{each.path}", partial(calculators.form, each)) for each in CALCULATORS),
    *(open_page(f"/calculator{each.quoted_at}", partial(calculators.preview, each)) for each in CALCULATORS),
    open_page("/compare/", comparison.page),
    open_page("/rules/", rules.contents),
    open_page("/rules/{system}", rules.page),
]
