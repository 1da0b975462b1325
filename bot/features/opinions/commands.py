"""What people think of something, across Japanese, English and German."""

from bot.core.command import Arg, ArgKind, Command
from bot.core.filters import ABOUT
from bot.features.opinions.overview import opinions
from bot.features.opinions.reviews import opinion_reviews, read_review
from bot.features.opinions.sentiment import sentiment
from engines.opinions import LANGUAGES

_LANG = Arg("lang", ArgKind.CHOICE, choices=LANGUAGES)
_METHOD = Arg("method", ArgKind.CHOICE, choices=("default", "paper"))

COMMANDS = (
    Command(
        "opinions",
        opinions,
        (Arg("query", ArgKind.WORDS, required=True, longest=200), ABOUT, _LANG, _METHOD),
        listing=True,
    ),
    Command(
        "sentiment",
        sentiment,
        (
            Arg("text", ArgKind.TEXT, required=True, longest=50_000),
            _LANG,
            _METHOD,
        ),
    ),
    Command(
        "opinion_reviews",
        opinion_reviews,
        (
            Arg("reviews", ArgKind.STATE, required=True),
            Arg("total", ArgKind.STATE, required=True),
            Arg("point", ArgKind.STATE),
            Arg("terms", ArgKind.STATE),
        ),
        listing=True,
        hidden=True,
    ),
    Command(
        "read_review",
        read_review,
        (Arg("review", ArgKind.STATE, required=True), Arg("translated", ArgKind.FLAG)),
        listing=True,
        private=True,
        hidden=True,
    ),
)
