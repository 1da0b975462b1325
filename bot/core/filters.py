"""The arguments that searches share. The bot shows those in force, with a button to drop each."""

from bot.core.command import Arg, ArgKind

ABOUT = Arg("about", ArgKind.WORDS, longest=2000)  # worded by the reply's own title
EXCLUDE = Arg("exclude", ArgKind.TERMS, filter=True)
AUTHOR = Arg("author", ArgKind.AUTHOR, filter=True)
AGE = Arg("age", ArgKind.INTEGER, maximum=18, filter=True)
MAX_MINUTES = Arg("max_minutes", ArgKind.NUMBER, minimum=0.1, maximum=10_000, filter=True)
LANG = Arg("lang", ArgKind.CHOICE, choices=("ja", "en"), filter=True)
