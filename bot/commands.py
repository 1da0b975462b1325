"""The table of every chat command."""

from bot.core.command import Command
from bot.features.books import commands as books
from bot.features.daily import commands as daily
from bot.features.guide import commands as guide
from bot.features.lyrics import commands as lyrics
from bot.features.novels import commands as novels
from bot.features.opinions import commands as opinions
from bot.features.privacy import commands as privacy
from bot.features.search import commands as search
from bot.features.storylines import commands as storylines
from bot.features.translation import commands as translation
from bot.features.work import commands as work

_FEATURES = (
    search,
    lyrics,
    storylines,
    novels,
    books,
    work,
    opinions,
    translation,
    guide,
    privacy,
    daily,
)


def all_commands() -> dict[str, Command]:
    return {command.name: command for feature in _FEATURES for command in feature.COMMANDS}
