"""Novels for a wish, and novels like a novel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bot.core.command import ArgKind
from bot.core.excerpts import echoed
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.novels.leanings import towards_novel, towards_wish
from bot.features.novels.results import NOVELS, bearers, like_buttons, novel_item, tag_line, tag_list
from bot.features.novels.tagged import by_tags
from bot.features.novels.times import in_time
from bot.library.names import names_of
from bot.library.novels import ENGINE
from bot.searching import GOOD, Found, Hit, caveat, quotation, resolved, search, status
from bot.turn import Turn
from engines.tags.words import is_reason
from storage.rows import Work

_COMMONEST_SHARED = 0.15  # of all tagged novels: a commoner tag is no reason
_NEAR_TAGS = 3


def novel_search(
    turn: Turn,
    tags: Sequence[str] = (),
    about: str = "",
    author: str | None = None,
    exclude: Sequence[str] = (),
    max_minutes: float | None = None,
    lang: str | None = None,
    shorter: bool = False,
    read: int | None = None,
    anchors: Sequence[int] = (),
    suggested: Sequence[str] = (),
) -> Reply:
    model = turn.model(ENGINE).tags
    known = [tag for tag in tags if isinstance(tag, Known)]
    lacking = [tag for tag in tags if not isinstance(tag, Known)]
    wish = turn.listed(filter(None, [about, *lacking]))
    excludes_tags = all(isinstance(term, Known) and term in model.index.numbers for term in exclude)
    if known and excludes_tags and not (wish or author or max_minutes or lang or shorter):
        return by_tags(turn, known, exclude, read, anchors, suggested)
    if known and len(rows := bearers(turn, known, besides=read)):
        # A tag's novels may all be in another language than the member's.
        langs = {code.decode() for code in np.unique(model.langs[rows])}
        lang = lang or (None if turn.lang in langs else min(langs))
    found = search(turn, "novels", wish, None, exclude, lang, author)
    found = towards_wish(turn.model(ENGINE), found, wish)
    if known:
        found = found.among(model.index.works[rows])
    reply = _reply(turn, found, _title(turn, known, wish), max_minutes, shorter)
    return _with_lacking(turn, reply, tags, lacking)


def similar_novels(
    turn: Turn,
    novel: Work | None = None,
    text: str = "",
    about: str = "",
    exclude: Sequence[str] = (),
    max_minutes: float | None = None,
    lang: str | None = None,
    shorter: bool = False,
) -> Reply:
    found = search(turn, "novels", about, novel or text, exclude, lang)
    if novel:
        found = towards_novel(turn.model(ENGINE), found, novel)
    title = turn.say("novels.like", title=novel.title) if novel else turn.say("novels.like_text")
    if about:
        title = turn.say("search.steered", title=title, about=echoed(about))
    return _reply(turn, found, title, max_minutes, shorter, novel or text)


def _title(turn: Turn, tags: Sequence[str], wish: str) -> str:
    key = "novels.titles." + (
        "_".join(name for name, given in (("tags", tags), ("about", wish)) if given) or "any"
    )
    return turn.say(key, tags=" + ".join(tags), about=echoed(wish))


def _with_lacking(turn: Turn, reply: Reply, tags: Sequence[str], lacking: Sequence[str]) -> Reply:
    """Says which tags were searched by meaning, and offers the catalogue's nearest spellings."""
    if not lacking:
        return reply
    said = Line(turn.say("novels.no_such_tag", tag=echoed(turn.listed(lacking))))
    buttons = [
        turn.again(
            turn.say("novels.tag_instead", tag=near.name),
            tags=[Known(near.name) if other == tag else other for other in tags],
        )
        for tag in lacking[:1]
        for near in names_of(turn.library, ArgKind.TAGS).near(tag)[:_NEAR_TAGS]
    ]
    return replace(reply, lines=(said, *reply.lines), buttons=(*buttons, *reply.buttons))


def _reply(
    turn: Turn, found: Found, title: str, minutes: float | None, shorter: bool, liked: Work | str = ""
) -> Reply:
    turn, found, notes = in_time(turn, found, minutes, shorter, liked)
    page = turn.page(found.top(turn.wanted(NOVELS)), NOVELS)
    works = turn.library.catalogue.works_by_id(hit.id for hit in page.entries)
    hits = [hit for hit in page.entries if hit.id in works]
    items = tuple(_item(turn, found, hit, works[hit.id], place, liked) for place, hit in enumerate(hits))
    lines = caveat(turn, found)
    if found.verdict != "good" and (found.closeness[found.excluded] >= GOOD).any():
        lines += (Line(turn.say("search.excluded")),)
    buttons = [*page.buttons, *(like_buttons(turn, items) if found.verdict != "none" else ())]
    if "shorter" not in turn.args and any((item.facts["minutes"] or 0) > 1 for item in items):
        buttons.append(turn.again(turn.say("novels.shorter"), replace=True, shorter=True))
    buttons += _other_languages(turn, found)
    return Reply(
        title,
        lines,
        items,
        start=page.start,
        notes=notes,
        buttons=tuple(buttons),
        status=status(found) if items else "not_found",
        resolved=resolved(found),
        answered=turn.query,
    )


def _other_languages(turn: Turn, found: Found) -> list[Button]:
    if turn.args.keys() & {"author", "tags"}:
        return []
    library = turn.library
    langs = library.derived("novel languages", ["novels"], lambda: library.catalogue.languages("novels"))
    return [
        turn.again(turn.say(f"search.buttons.in_{other}"), lang=Known(other))
        for other in ("ja", "en")
        if other in langs and other != found.lang
    ]


def _item(turn: Turn, found: Found, hit: Hit, work: Work, place: int, liked: Work | str) -> Item:
    why = [quotation(turn, work, found.passage(work)), tag_line(turn, work, turn.args.get("tags", ()))]
    if shared := _shared_tags(turn, liked, work):
        why = [turn.say("novels.shared_tags", tags=tag_list(turn, shared)), why[0]]
    elif liked and (words := [word for word in found.shared_words(work) if is_reason(word)]):
        why.insert(0, turn.say("search.shared", words=turn.listed(words)))
    item = novel_item(turn, work, place, why, round(hit.closeness, 3))
    if hit.closeness < GOOD and found.verdict == "good":
        return replace(item, detail=f"{item.detail} · {turn.say('search.looser')}")
    return item


def _shared_tags(turn: Turn, liked: Work | str, work: Work) -> list[str]:
    """Rarest first, and none so common that it says nothing."""
    index = turn.model(ENGINE).tags.index
    shared = set(work.tags).intersection(liked.tags) if isinstance(liked, Work) else ()
    counted = sorted((len(index.bearers(tag)), tag) for tag in shared)
    return [tag for count, tag in counted if count <= max(_COMMONEST_SHARED * len(index.works), 10)]
