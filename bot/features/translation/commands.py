"""`translate`."""

from bot.core.command import Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Line, Reply
from bot.library.translation import ENGINE
from bot.turn import Turn
from engines.translation import Translation, Translator, likely_language
from engines.translation import translate as translate_text
from engines.translation.query import RELIABLE_COVERAGE
from engines.translation.writing import has_known_script

LANGUAGES = ("ja", "en", "de")
LONGEST_TEXT = 2000
GLOSSES_SHOWN = 20


def translate(turn: Turn, text: str, target: str, source: str | None = None) -> Reply:
    translator = turn.model(ENGINE)
    source = source or likely_language(translator, text)
    names = {"source": _name(turn, source), "target": _name(turn, target)}
    if not translator.can_translate(source, target):
        raise Unanswerable("unavailable", "translation.no_route", **names)
    result = translate_text(translator, text, source, target)
    if not result.text.strip():
        raise Unanswerable("error", "translation.no_words")
    if source == target:
        reason = "translation.already" if has_known_script(text) else "translation.unknown_script"
        lines: tuple[Line, ...] = (Line(turn.say(reason, **names)),)
    else:
        lines = () if result.reliable else _in_place_of_a_translation(turn, text, result)
    pivoted = len(translator.route(source, target)) > 1
    return Reply(
        title=turn.say("translation.title", **names),
        lines=lines,
        items=(Item("result", f"{source}-{target}", result.text, score=round(result.coverage, 3)),),
        notes=(Line(turn.say("translation.through_english")),) if pivoted else (),
        buttons=_buttons(turn, translator, result, source, target),
        resolved={"source": source},
    )


def _name(turn: Turn, lang: str) -> str:
    return turn.say(f"choices.{lang}")


def _in_place_of_a_translation(turn: Turn, text: str, result: Translation) -> tuple[Line, ...]:
    reason = "little_known" if result.coverage < RELIABLE_COVERAGE else "dictionary_only"
    lines = [Line(turn.say(f"translation.{reason}", percent=int(100 * result.coverage))), Line(text, "quote")]
    if result.glossary:
        lines.append(Line(turn.say("translation.glossary"), "strong"))
        lines += [Line(f"{word}: {gloss}") for word, gloss in result.glossary[:GLOSSES_SHOWN]]
    return (*lines, Line(turn.say("translation.attempt"), "strong"))


def _buttons(
    turn: Turn, translator: Translator, result: Translation, source: str, target: str
) -> tuple[Button, ...]:
    buttons = [
        turn.again(turn.say("translation.into", target=_name(turn, other)), target=other, source=source)
        for other in LANGUAGES
        if other not in (source, target) and translator.can_translate(source, other)
    ]
    if source != target and result.reliable and len(result.text) <= LONGEST_TEXT:
        buttons.append(
            turn.again(turn.say("translation.back"), text=result.text, source=target, target=source)
        )
    return tuple(buttons)


COMMANDS = (
    Command(
        "translate",
        translate,
        (
            Arg("text", ArgKind.TEXT, required=True, longest=LONGEST_TEXT),
            Arg("target", ArgKind.CHOICE, required=True, choices=LANGUAGES),
            Arg("source", ArgKind.CHOICE, choices=LANGUAGES),
        ),
    ),
)
