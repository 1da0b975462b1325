"""What people think of something, across Japanese, English and German."""

from bot.core.command import Arg, ArgKind, Command
from bot.features.opinions.overview import opinions
from bot.features.opinions.reviews import opinion_reviews, read_review
from bot.features.opinions.sentiment import sentiment
from engines.opinions.model import LANGUAGES

_LANG = Arg("lang", ArgKind.CHOICE, choices=LANGUAGES)

COMMANDS = (
    Command(
        "opinions", opinions, (Arg("query", ArgKind.WORDS, required=True, longest=200), _LANG), listing=True
    ),
    Command(
        "sentiment",
        sentiment,
        (
            Arg("text", ArgKind.TEXT, required=True, longest=50_000),
            _LANG,
            Arg("method", ArgKind.CHOICE, choices=("default", "paper")),
        ),
    ),
    Command(
        "opinion_reviews",
        opinion_reviews,
        tuple(Arg(name, ArgKind.STATE, required=name != "word") for name in ("lang", "patterns", "word")),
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
