"""Novels for a wish, and novels like a novel."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bot.core.command import ArgKind
from bot.core.errors import Unanswerable
from bot.core.excerpts import echoed
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.novels.leanings import towards_form, towards_novel, towards_wish, without_genres
from bot.features.novels.results import (
    NOVELS,
    bearers,
    genre_names,
    like_buttons,
    novel_item,
    tag_line,
    tag_list,
    telling_tags,
)
from bot.features.novels.tagged import by_tags
from bot.features.novels.times import in_time
from bot.guidance import guided
from bot.library.names import names_of
from bot.library.novels import ENGINE
from bot.searching import GOOD, Found, Hit, caveat, quotation, resolved, search, status
from bot.turn import Turn
from engines.tags import Form, later_editions, typicality
from engines.tags.genres import genres_named
from engines.tags.index import Rows
from storage.rows import Work

_NEAR_TAGS = 3
_USUAL_TAGS = 6
_ENOUGH_TAGGED = 3
_MOST_TALES = 2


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
        langs = {code.decode() for code in np.unique(model.facts.langs[rows])}
        lang = lang or (None if turn.lang in langs else min(langs))
    found = search(turn, "novels", wish, None, exclude, lang, author)
    if known:
        found = found.among(model.index.works[rows])
    found = towards_form(model, without_genres(model, found, exclude), wish)
    found = towards_wish(model, found, wish) if wish else found
    reply = _reply(turn, found, _title(turn, known, wish), max_minutes, shorter)
    is_scant = len(reply.items) < _ENOUGH_TAGGED and not turn.args.keys() & {"author", "limit", "page"}
    if is_scant and len(known) == 1 and genres_named(known[0]):
        # Few catalogues tag every novel of a genre.
        wider = turn.with_args(tags=None, about=turn.listed(filter(None, [known[0], wish])))
        return novel_search(wider, (), wider.args["about"], None, exclude, max_minutes, lang, shorter)
    if author:
        reply = replace(reply, lines=(*_oeuvre(turn, author, with_tags=not wish), *reply.lines))
    if found.description and found.description.is_plot and turn.args.keys() <= {"about", "lang"}:
        reply = _for_a_plot(turn, reply, found, about)
    return _with_lacking(turn, reply, tags, lacking)


def similar_novels(
    turn: Turn,
    novel: Work | None = None,
    text: str = "",
    author: str | None = None,
    about: str = "",
    exclude: Sequence[str] = (),
    max_minutes: float | None = None,
    lang: str | None = None,
    shorter: bool = False,
) -> Reply:
    """Alone, `author` is whom they should be like; beside a novel or a text, whose they must be."""
    model = turn.model(ENGINE).tags
    title = turn.say("novels.like", title=novel.title) if novel else turn.say("novels.like_text")
    if author and not novel and not text:
        title, novel = turn.say("novels.like_author", author=author), _most_typical(turn, author)
        exclude, author = [*exclude, author], None
    found = search(turn, "novels", about, novel or text, exclude, lang, author)
    found = without_genres(model, found, exclude)
    found = towards_novel(model, found, novel, bool(about)) if novel else towards_form(model, found, about)
    if about:
        found = towards_wish(model, found, about)
        title = turn.say("search.steered", title=title, about=echoed(about))
    return _reply(turn, found, title, max_minutes, shorter, novel or text)


def _rows_by(turn: Turn, author: str) -> Rows:
    found = search(turn, "novels", author=author)
    rows = turn.model(ENGINE).tags.index.rows_of(found.ids[found.allowed])
    return np.asarray(rows[rows >= 0])


def _most_typical(turn: Turn, author: str) -> Work:
    model, rows = turn.model(ENGINE).tags, _rows_by(turn, author)
    if not len(rows):
        raise Unanswerable("not_found", "novels.none", query=author)
    best = rows[typicality(model, rows).argmax()]
    (novel,) = turn.library.catalogue.works_by_id([model.index.works[best]]).values()
    return novel


def _oeuvre(turn: Turn, author: str, with_tags: bool) -> list[Line]:
    """How much of an author's the catalogue has, and what that is mostly about."""
    model, rows = turn.model(ENGINE).tags, _rows_by(turn, author)
    lines = [turn.say("novels.oeuvre", author=author, count=len(rows))] if len(rows) else []
    if essays := np.count_nonzero(model.facts.forms[rows] & Form.ESSAY.value):
        lines.append(turn.say("novels.of_them_essays", count=int(essays)))
    counts = model.index.counts_among(rows, telling_tags(turn, model.index.tags_among(rows)[:_USUAL_TAGS]))
    usual = sorted((tag for tag in counts if counts[tag] > 1), key=counts.__getitem__, reverse=True)
    if with_tags and usual:
        lines.append(turn.say("novels.usual_tags", tags=tag_list(turn, usual)))
    return [*map(Line, lines)]


def _for_a_plot(turn: Turn, reply: Reply, found: Found, about: str) -> Reply:
    """A remembered story may be on the other shelf, or unfold beyond the opening that the catalogue has."""
    if tales := _tales(turn, found, about):
        items = (*tales, *(reply.items if found.verdict == "good" else ()))
        return replace(reply, lines=(Line(turn.say("novels.among_tales")),), items=items, status="ok")
    if found.lang in turn.model(ENGINE).cuts:
        return replace(reply, notes=(*reply.notes, Line(turn.say("novels.only_openings"))))
    return reply


def _tales(turn: Turn, found: Found, about: str) -> list[Item]:
    """The children's books that fit better than any novel does."""
    try:
        books = search(turn, "books", about, lang=found.lang)
    except Unanswerable:
        return []
    least = found.closeness[found.allowed].max(initial=GOOD)
    hits = {hit.id: hit for hit in books.top(_MOST_TALES) if hit.closeness > least}
    works, items = turn.library.catalogue.works_by_id(hits), []
    for work in sorted(works.values(), key=lambda work: -hits[work.id].closeness):
        why, score = quotation(turn, work, books.passage(work)), round(hits[work.id].closeness, 3)
        button = Button(work.title, "work", {"work": work.id})
        item = Item("book", work.public_id, work.title, why, work.creator, score, work.url, work.id, button)
        items.append(guided(turn, item, work))
    return items


def _title(turn: Turn, tags: Sequence[str], wish: str) -> str:
    given = [name for name, value in (("tags", tags), ("about", wish)) if value]
    key = f"novels.titles.{'_'.join(given) or 'any'}"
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
    hits, read = found.top(2 * turn.wanted(NOVELS)), [liked.id] if isinstance(liked, Work) else []
    doubles = later_editions(turn.model(ENGINE).tags, [*read, *(hit.id for hit in hits)])
    page = turn.page([hit for hit in hits if hit.id not in doubles], NOVELS)
    works = turn.library.catalogue.works_by_id(hit.id for hit in page.entries)
    hits = [hit for hit in page.entries if hit.id in works]
    items = tuple(_item(turn, found, hit, works[hit.id], place, liked) for place, hit in enumerate(hits))
    lines = caveat(turn, found)
    if found.has_excluded_the_best:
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
    if isinstance(liked, Work):
        genres = [name for name in genre_names(turn, work) if name in genre_names(turn, liked)]
        tags = telling_tags(turn, set(work.tags) & set(liked.tags))
        if shared := [*genres, *(tag for tag in tags if not (genres and genres_named(tag)))]:
            why = [turn.say("novels.shared", shared=tag_list(turn, shared)), why[0]]
    item = novel_item(turn, work, place, why, round(hit.closeness, 3))
    if hit.closeness < GOOD and found.verdict == "good":
        return replace(item, detail=f"{item.detail} · {turn.say('search.looser')}")
    return item
