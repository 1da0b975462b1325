"""Tags for a title or a text, and their map."""

from collections.abc import Sequence
from typing import Any

from bot.charts.novels import tag_map
from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.novels.reading import Reading
from bot.features.novels.results import MOST_ITEM_BUTTONS, found, tag_list
from bot.library.names import names_of
from bot.library.novels import ENGINE
from bot.turn import Turn
from engines.tags.paper import METHOD_A, USUAL_ALPHA, USUAL_PATTERN
from engines.tags.tagger import Suggestion, Suggestions
from storage.rows import Work

_TAGS = 5
_MOST_TAGS = 100
_MOST_AUTHOR_BUTTONS = 5


def novel_tags(
    turn: Turn,
    novel: Work | None = None,
    text: str = "",
    method: str = "default",
    alpha: float | None = None,
    pattern: str | None = None,
) -> Reply:
    if (alpha is not None and method != "b") or (pattern and method == "default"):
        raise Unanswerable("error", "novels.paper_options")
    if turn.model_or_none(ENGINE) is None and not names_of(turn.library, ArgKind.TAGS):
        raise Unanswerable("unavailable", "unavailable.no_novels")
    reading = Reading(turn.model(ENGINE), novel, text)
    count = min(turn.wanted(_TAGS), _MOST_TAGS)
    if method == "default":
        suggestions, notes = reading.suggest(count), []
    else:
        alpha = METHOD_A if method == "a" else USUAL_ALPHA if alpha is None else alpha
        pattern = pattern or USUAL_PATTERN
        suggestions = reading.suggest_as_the_paper(count, pattern, alpha)
        notes = [Line(turn.say(f"novels.method_{method}", pattern=pattern, alpha=alpha))]
    return _reply(turn, novel, reading, suggestions, notes)


def _reply(
    turn: Turn, novel: Work | None, reading: Reading, suggestions: Suggestions, notes: list[Line]
) -> Reply:
    bearers = {suggestion.tag: len(found(turn, [suggestion.tag])) for suggestion in suggestions.tags}
    page = turn.page([suggestion for suggestion in suggestions.tags if bearers[suggestion.tag]], _TAGS)
    if not page.entries:
        raise Unanswerable("unavailable", "novels.stale")
    tags = [suggestion.tag for suggestion in page.entries]
    context = {"anchors": reading.anchors(), "suggested": tags[:MOST_ITEM_BUTTONS]} | (
        {"read": novel.id} if novel else {}
    )
    items = tuple(
        _item(
            turn,
            suggestion,
            bearers[suggestion.tag],
            _search_button(turn, suggestion.tag, context) if place < MOST_ITEM_BUTTONS else None,
        )
        for place, suggestion in enumerate(page.entries)
    )
    own = novel.tags if novel else ()
    authors_buttons = filter(None, (_search_button(turn, tag, context) for tag in own if tag not in tags))
    mapped = Suggestions(page.entries[:MOST_ITEM_BUTTONS], suggestions.vector)
    return Reply(
        title=turn.say("novels.tags_for", title=novel.title) if novel else turn.say("novels.tags_for_text"),
        lines=(
            Line(turn.say("novels.authors_tags", tags=tag_list(turn, own))),
            Line(turn.say("novels.predicted")),
        )
        if own
        else (),
        items=items,
        start=page.start,
        notes=(Line(_to_copy(tags), "code"), *notes),
        buttons=(
            *list(authors_buttons)[:_MOST_AUTHOR_BUTTONS],
            _map_button(turn, novel, mapped),
            *page.buttons,
        ),
    )


def _item(turn: Turn, suggestion: Suggestion, bearers: int, button: Button | None) -> Item:
    why = (
        turn.say("novels.from_words", words=turn.listed(suggestion.words))
        if suggestion.words
        else turn.say("novels.no_words")
    )
    detail = turn.say("novels.count", count=bearers)
    return Item("tag", suggestion.tag, suggestion.tag, why, detail, round(suggestion.score, 3), button=button)


def _search_button(turn: Turn, tag: str, context: dict[str, Any]) -> Button | None:
    if not len(found(turn, [tag], besides=context.get("read"))):
        return None
    return Button(tag, "novel_search", {"tags": [Known(tag)], **context})


def _to_copy(tags: Sequence[str]) -> str:
    """Narou's keyword box takes spaces; other separators are used only where a tag needs them."""
    joined = "".join(tags)
    return ("; " if "," in joined else ", " if " " in joined else " ").join(tags)


def _map_button(turn: Turn, novel: Work | None, mapped: Suggestions) -> Button:
    args: dict[str, Any] = {
        "suggested": [suggestion.tag for suggestion in mapped.tags],
        "points": mapped.points(),
    }
    return Button(turn.say("novels.map_button"), "novel_map", args | ({"novel": novel.id} if novel else {}))


def novel_map(
    turn: Turn, suggested: list[str], points: list[list[float]], novel: Work | None = None
) -> Reply:
    name = novel.title if novel else turn.say("novels.your_text")
    title = turn.say("novels.map_title", title=name)
    chart = tag_map(f"{title}: {tag_list(turn, suggested)}", name, suggested, points)
    return Reply(title=title, chart=chart, notes=(Line(turn.say("novels.map_note")),))
