"""`translate`."""

from collections.abc import Iterator

from bot.core.command import Arg, ArgKind, Command
from bot.core.errors import Unanswerable
from bot.core.excerpts import clipped
from bot.core.reply import Button, Item, Line, Reply
from bot.library.translation import ENGINE
from bot.turn import Turn
from engines.translation import Translation, Translator, glossary, likely_language, nearest_pair
from engines.translation import translate as translate_text
from engines.translation.query import RELIABLE_COVERAGE
from engines.translation.writing import has_known_script

LANGUAGES = ("ja", "en", "de")
LONGEST_TEXT = 2000
GLOSSES_SHOWN = 12
EXAMPLES_SOUGHT = 2  # unsure sentences
UNSURE_MARK = "⚠"
NAMING_LENGTH = 30  # characters that tell which sentence is meant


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
    unsure = [sentence for sentence in result.sentences if not sentence.sure or not result.reliable]
    item = Item(
        "result",
        f"{source}-{target}",
        result.marked(UNSURE_MARK) if len(result.sentences) > 1 else result.text,
        why="\n".join(_doubts(turn, result)),
        score=round(result.coverage, 3),
        facts={"unsure": [sentence.text for sentence in unsure if not sentence.sure]},
    )
    nearest = (nearest_pair(translator, s.original, source, target) for s in unsure[:EXAMPLES_SOUGHT])
    notes = [
        turn.say("translation.example", original=pair[0], translated=pair[1]) for pair in nearest if pair
    ]
    if glossed := glossary(translator, "\n".join(s.original for s in unsure), source, target, GLOSSES_SHOWN):
        words = turn.listed(turn.say("translation.gloss", word=word, gloss=gloss) for word, gloss in glossed)
        notes.append(turn.say("translation.glossary", words=words))
    if len(translator.route(source, target)) > 1:
        notes.append(turn.say("translation.through_english"))
    return Reply(
        title=turn.say("translation.title", **names),
        lines=lines,
        items=(item,),
        notes=tuple(map(Line, notes)),
        buttons=_buttons(turn, translator, result, source, target),
        resolved={"source": source},
    )


def _name(turn: Turn, lang: str) -> str:
    return turn.say(f"choices.{lang}")


def _doubts(turn: Turn, result: Translation) -> Iterator[str]:
    sentences = result.sentences
    if unsure := sum(not sentence.sure for sentence in sentences):
        wording = "translation.some_unsure" if len(sentences) > 1 else "translation.unsure"
        yield turn.say(wording, count=unsure, mark=UNSURE_MARK)
    for sentence in [sentence for sentence in sentences if sentence.negation_changed]:
        yield turn.say("translation.negation", original=clipped(sentence.original, NAMING_LENGTH))
    if lost := [f"{number:,}" for sentence in sentences for number in sentence.lost_numbers]:
        yield turn.say("translation.numbers", numbers=turn.listed(lost))
    if unknown := list(dict.fromkeys(word for sentence in sentences for word in sentence.unknown)):
        yield turn.say("translation.unknown", words=turn.listed(unknown[:GLOSSES_SHOWN]))


def _in_place_of_a_translation(turn: Turn, text: str, result: Translation) -> tuple[Line, ...]:
    reason = "little_known" if result.coverage < RELIABLE_COVERAGE else "dictionary_only"
    return (
        Line(turn.say(f"translation.{reason}", percent=int(100 * result.coverage))),
        Line(text, "quote"),
        Line(turn.say("translation.attempt"), "strong"),
    )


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
