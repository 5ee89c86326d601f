"""A player's pages. Each is drawn from that player's views, and every chance on it is an act's own odds."""

from boline.web.pages import fragment, page
from boline.web.player import readying, sheets, undertakings

ROUTES = [
    page("/", sheets.cast),
    page("/memorise", readying.memorise),
    page("/rite", readying.rite),
    fragment("/rite/quote", readying.rite_quote),
    page("/works", sheets.works),
    *(page(each.path, each.form, live=False) for each in undertakings.UNDERTAKINGS),
    *(fragment(f"{each.path}/quote", each.preview) for each in undertakings.UNDERTAKINGS),
    page("/books", sheets.books),
    page("/spell", sheets.spell),
    page("/goods", sheets.goods),
    page("/story", sheets.story),
    page("/more", sheets.more),
]
