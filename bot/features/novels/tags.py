"""Tags for a title or a text, and their map."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from bot.charts.novels import tag_map
from bot.core.errors import Unanswerable
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.novels.results import MOST_ITEM_BUTTONS, bearers, genres_of, tag_line, tag_list
from bot.library.novels import ENGINE, as_novel
from bot.turn import Turn
from engines.tags import Reading, Suggestion, Suggestions, nearest, recall, suggest, worth_offering
from engines.tags.genres import genres, genres_named, likely_genres
from engines.tags.paper import METHOD_A, USUAL_ALPHA, USUAL_PATTERN
from engines.tags.query import read_tokens
from engines.tags.words import excerpt
from engines.text.analyser import analyse
from engines.text.script import detect_language
from storage.rows import Work

_TAGS = 5
_MOST_TAGS = 100
_MOST_AUTHOR_BUTTONS = 5
_FEWEST_WORDS = 6  # nouns, verbs and adjectives: a full sentence
_FEWEST_KNOWN = 3
_ANCHORS = 8  # the novels nearest to a text, which stand for it in a button
_NEAREST_SHOWN = 3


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
    lang = novel.lang if novel else detect_language(text)
    titled = as_novel(novel).titled_text if novel else excerpt(text, lang)
    reading = _read(turn, novel, titled, lang)
    neighbours = _neighbours(turn, reading, novel)
    count = min(turn.wanted(_TAGS), _MOST_TAGS)
    if method == "default":
        return _by_default(turn, novel, reading, neighbours, count)
    alpha = METHOD_A if method == "a" else USUAL_ALPHA if alpha is None else alpha
    pattern = pattern or USUAL_PATTERN
    suggestions = _still_borne(turn, _by_the_paper(reading, titled, pattern, alpha, count))
    reply = _listing(turn, novel, suggestions, neighbours)
    note = Line(turn.say(f"novels.method_{method}", pattern=pattern, alpha=alpha))
    return replace(reply, notes=(*reply.notes, note))


def _read(turn: Turn, novel: Work | None, text: str, lang: str) -> Reading:
    model = turn.model(ENGINE).tags
    is_current = novel and turn.alive(ENGINE, "novels", np.array([novel.id]))[0]
    reading = recall(model, novel.id) if novel and is_current else None
    if reading is None:
        tokens = analyse(text, lang)
        if len([*islice((token for token in tokens if token.is_content), _FEWEST_WORDS)]) < _FEWEST_WORDS:
            raise Unanswerable("ask", "novels.too_short")
        if lang not in model.taggers:
            raise Unanswerable("unavailable", "novels.no_tags_in_language")
        encoder = turn.library.encoder
        reading = read_tokens(model, tokens, lang, encoder.encode if encoder else None)
    cues = sum(map(len, reading.genres.cues)) if reading.genres else 0
    if len(reading.bag.words) + cues < _FEWEST_KNOWN:
        raise Unanswerable("not_found", "novels.unknown_words")
    return reading


def _neighbours(turn: Turn, reading: Reading, novel: Work | None) -> list[int]:
    works = nearest(turn.model(ENGINE).tags, reading, 2 * _ANCHORS)
    alive = works[turn.alive(ENGINE, "novels", works)].tolist()
    return [work for work in alive if not novel or work != novel.id][:_ANCHORS]


def _by_the_paper(reading: Reading, text: str, pattern: str, alpha: float, count: int) -> Suggestions:
    if (paper := reading.tagger.papers.get(pattern)) is None:
        raise Unanswerable("unavailable", "novels.no_paper_model")
    words = paper.words_of(analyse(text, reading.lang))
    if len(set(words)) < _FEWEST_KNOWN:
        raise Unanswerable("not_found", "novels.unknown_words")
    return paper.suggest(words, paper.vector_of(words, reading.novel), alpha, count, reading.novel)


def _still_borne(turn: Turn, suggestions: Suggestions) -> Suggestions:
    return suggestions._replace(tags=[one for one in suggestions.tags if len(bearers(turn, [one.tag]))])


def _by_default(turn: Turn, novel: Work | None, reading: Reading, neighbours: list[int], count: int) -> Reply:
    """Only the tags worth offering, unless the member asked for a number of them."""
    suggestions = _still_borne(turn, suggest(reading, count))
    offered = worth_offering(reading, suggestions.tags)
    is_counted = bool(turn.args.keys() & {"limit", "page"})
    shown = suggestions.tags if is_counted else offered[:_TAGS]
    reply = _listing(turn, novel, suggestions._replace(tags=shown), neighbours)
    likely = {one.tag for one in offered}
    named = [*(novel.tags if novel else ()), *(one.tag for one in shown)]
    reply = replace(
        reply,
        lines=(*_genre_lines(turn, novel, reading, named), *reply.lines),
        items=tuple(_with_confidence(turn, item, item.id not in likely) for item in reply.items),
        notes=_copy_lines(turn, [item.id for item in reply.items if item.id in likely]),
    )
    if reading.keywords and not novel:
        keywords = Line(turn.say("novels.keywords", words=turn.listed(reading.keywords)))
        reply = replace(reply, lines=(*reply.lines, keywords))
    if len(shown) < len(suggestions.tags):
        more = turn.again(turn.say("novels.more_tags"), replace=True, more=True, limit=len(shown) + _TAGS)
        reply = replace(reply, buttons=(more, *reply.buttons))
    return reply if shown else _with_nearest(turn, reply, novel, neighbours[:_NEAREST_SHOWN])


def _genre_lines(turn: Turn, novel: Work | None, reading: Reading, tags: Sequence[str]) -> list[Line]:
    """The text's genres, but for those that one of these tags names."""
    named = {number for tag in tags for number in genres_named(tag)}
    shown = None if novel else reading.genres
    lines = []
    for number in likely_genres(shown.probabilities) if shown else genres_of(turn, novel):
        cues = turn.listed(shown.cues[number]) if shown else ""
        key, name = "novels.genre_from" if cues else "novels.genre", genres()[number].names[turn.lang]
        if number not in named:
            lines.append(Line(turn.say(key, genre=name, words=cues), "strong"))
    return lines


def _with_confidence(turn: Turn, item: Item, is_doubtful: bool) -> Item:
    chance = turn.say("novels.doubtful" if is_doubtful else "novels.chance", chance=item.score)
    return replace(item, detail=f"{chance} · {item.detail}", facts={"doubtful": is_doubtful})


def _with_nearest(turn: Turn, reply: Reply, novel: Work | None, neighbours: list[int]) -> Reply:
    """The novels are lines, so that every item of this command is a tag."""
    works = turn.library.catalogue.works_by_id(neighbours)
    near = [works[number] for number in neighbours if number in works]
    sentences = ["novels.no_further_tag" if novel and novel.tags else "novels.no_sure_tag"]
    if near:
        sentences.append("novels.nearest")
    lines = [Line(turn.say(key)) for key in sentences]
    lines += [Line(turn.say("novels.neighbour", title=w.title, tags=tag_line(turn, w, w.tags))) for w in near]
    buttons = [Button(work.title, "work", {"work": work.id}) for work in near]
    return replace(reply, lines=(*reply.lines, *lines), buttons=(*reply.buttons, *buttons))


def _listing(turn: Turn, novel: Work | None, suggestions: Suggestions, neighbours: list[int]) -> Reply:
    page = turn.page(suggestions.tags, _TAGS)
    tags = [suggestion.tag for suggestion in page.entries]
    context: dict[str, Any] = {"anchors": neighbours, "suggested": tags[:MOST_ITEM_BUTTONS]}
    if novel:
        context |= {"read": novel.id, "anchors": [novel.id] if novel.tags else neighbours}
    own = novel.tags if novel else ()
    lines = [Line(turn.say("novels.authors_tags", tags=tag_list(turn, own)))] if own else []
    own_buttons = filter(None, (_search_button(turn, tag, context) for tag in own if tag not in tags))
    buttons = list(islice(own_buttons, _MOST_AUTHOR_BUTTONS))
    if own and tags:
        lines.append(Line(turn.say("novels.predicted")))
    if tags:
        buttons.append(_map_button(turn, novel, suggestions._replace(tags=page.entries[:MOST_ITEM_BUTTONS])))
    return Reply(
        title=turn.say("novels.tags_for", title=novel.title) if novel else turn.say("novels.tags_for_text"),
        lines=tuple(lines),
        items=tuple(
            _item(turn, one, _search_button(turn, one.tag, context) if place < MOST_ITEM_BUTTONS else None)
            for place, one in enumerate(page.entries)
        ),
        start=page.start,
        notes=_copy_lines(turn, tags),
        buttons=(*buttons, *page.buttons),
    )


def _item(turn: Turn, suggestion: Suggestion, button: Button | None) -> Item:
    key = "novels.from_words" if suggestion.words else "novels.no_words"
    why = turn.say(key, words=turn.listed(suggestion.words))
    detail = turn.say("novels.count", count=len(bearers(turn, [suggestion.tag])))
    return Item("tag", suggestion.tag, suggestion.tag, why, detail, round(suggestion.score, 3), button=button)


def _search_button(turn: Turn, tag: str, context: dict[str, Any]) -> Button | None:
    if not len(bearers(turn, [tag], besides=context.get("read"))):
        return None
    return Button(tag, "novel_search", {"tags": [Known(tag)], **context})


def _copy_lines(turn: Turn, tags: Sequence[str]) -> tuple[Line, ...]:
    return (Line(turn.say("novels.to_copy")), Line(_to_copy(tags), "code")) if len(tags) > 1 else ()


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
