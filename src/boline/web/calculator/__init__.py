"""The pages that need no campaign and no link: the calculator, the comparison and the rules."""

from boline.web.calculator import comparison, reckonings, rules
from boline.web.pages import open_page

ROUTES = [
    *(open_page(each.path, each.page) for each in reckonings.RECKONERS),
    *(open_page(each.quoted_at, each.preview) for each in reckonings.RECKONERS),
    open_page("/compare/", comparison.page),
    open_page("/rules/", rules.contents),
    open_page("/rules/{system}", rules.page),
]
