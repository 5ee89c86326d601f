"""The odds of what a half-filled form would do, as its player knows them."""

from boline.web import quotes
from boline.web.quotes import Given, Quote
from boline.web.seats import Visit


def filled_in(visit: Visit, command: str) -> dict[str, object]:
    return quotes.filled_in(command, visit.request.query_params) | {"name": visit.name}


def quote(visit: Visit, command: str, given: Given) -> Quote:
    return quotes.quote(command, given, lambda act: visit.campaign.odds(act, viewer=visit.viewer), visit)


def advice(visit: Visit, command: str, given: Given) -> object:
    return quotes.advice(command, given, lambda question: visit.campaign.do(question, viewer=visit.viewer))
