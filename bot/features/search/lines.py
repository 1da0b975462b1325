"""The work that a remembered line comes from."""

import re

import numpy as np

from bot.core.excerpts import clipped, echoed
from bot.core.reply import ITEM_KINDS, Button, Item, Line, Reply
from bot.guidance import guided
from bot.library import lines
from bot.library import search as search_model
from bot.quoting import quotation
from bot.searching import GOOD, search
from bot.turn import Turn
from engines.search import LineMatch, Passage, find_line, read_query
from engines.search.lines import LONGEST_LINE
from storage.rows import Work, WorkKind

_FORGOTTEN = re.compile(
    r"(?:something|blah)(?: (?:something|blah))+|なんとか(?:かんとか)?|なんちゃら|ほにゃらら"
)
_BEHIND_THE_BEST = 0.08  # of similarity; a worse match than this is another line
_SONG_FIRST = 0.06  # of similarity: novels quote songs, often in newer spelling
SHOWN = 5
_SHORTEST_QUOTED, _MOST_PARTS = 7, 3
_QUOTED_WORDS, _PARAPHRASED_WORDS = 2, 7  # fewer are like some line by chance
_QUOTATION_EDGE = re.compile("[、。,「」“”]|って|という|みたいな|(?<![ -~])[ \u3000]")
_NEAREST = 3  # works offered where no line is alike


def line_search(turn: Turn, text: str) -> Reply:
    line = _FORGOTTEN.sub(" ", text[:LONGEST_LINE])
    title = turn.say("search.line", line=echoed(text[:LONGEST_LINE]))
    found = [(match, work) for match, work in _matches(turn, line) if match.is_plausible]
    if not found:
        return _nearest_in_meaning(turn, title, line)
    best = found[0][0]
    behind = _BEHIND_THE_BEST if best.is_sure else 0
    page = turn.page([one for one in found if one[0].similarity >= best.similarity - behind], SHOWN)
    first = page.entries[0][1]
    buttons = list(page.buttons)
    if (alike := f"similar_{first.kind}") in turn.commands:
        label = turn.say("search.buttons.like", title=clipped(first.title, 20))
        buttons.append(Button(label, alike, {ITEM_KINDS[first.kind]: first.id}))
    return Reply(
        title,
        () if best.is_sure else (Line(turn.say("search.line_unsure")),),
        tuple(
            _item(turn, work, Passage(one.text, one.line, 0.0), one.similarity) for one, work in page.entries
        ),
        start=page.start,
        buttons=tuple(buttons),
        resolved={"match": "good" if best.is_sure else "weak"},
    )


def _matches(turn: Turn, line: str, only: WorkKind | None = None) -> list[tuple[LineMatch, Work]]:
    """The most similar first, and of equals the one with the shortest title."""
    kinds = [only] if only else search_model.KINDS
    shelves, works = turn.model(lines.ENGINE).shelves, dict[int, Work]()

    def texts_of(ids: set[int]) -> dict[int, str]:
        works.update(turn.library.catalogue.works_by_id(ids - works.keys()))
        numbers = np.array([*ids & works.keys()], np.int64)
        alive = np.any([turn.alive(lines.ENGINE, kind, numbers) for kind in kinds], axis=0)
        return {number: works[number].text for number in numbers[alive].tolist()}

    indexes = [index for kind in kinds for index in shelves.get(kind, {}).values()]
    found = [(match, works[match.id]) for match in find_line(indexes, line, texts_of, thorough=not only)]

    def merit(match: LineMatch, work: Work) -> tuple[float, int]:
        is_song = work.kind == "songs" and match.is_plausible
        return round(match.similarity + _SONG_FIRST * is_song, 2), -len(work.title)

    return sorted(found, key=lambda one: merit(*one), reverse=True)


def quoted_in(turn: Turn, about: str) -> str:
    """The part of a description that is nearly a line of some song, if any."""
    if turn.model_or_none(lines.ENGINE) is None:
        return ""
    parts = [part for part in _QUOTATION_EDGE.split(about[:LONGEST_LINE]) if len(part) >= _SHORTEST_QUOTED]
    for part in parts[:_MOST_PARTS]:
        found = (match for match, _ in _matches(turn, part, "songs") if match.words >= _QUOTED_WORDS)
        if any(
            match.is_sure or (match.is_plausible and match.words >= _PARAPHRASED_WORDS) for match in found
        ):
            return part
    return ""


def _item(turn: Turn, work: Work, passage: Passage, score: float) -> Item:
    kind = ITEM_KINDS[work.kind]
    command, argument = ("lyrics", "song") if kind == "song" else ("work", "work")
    item = Item(
        kind,
        work.public_id,
        work.title,
        why="\n".join(filter(None, [quotation(turn, work, passage), work.credit])),
        detail=" · ".join(filter(None, [work.creator, turn.say(f"search.kinds.{kind}")])),
        score=round(score, 3),
        work=work.id,
        button=Button(work.title, command, {argument: work.id}) if command in turn.commands else None,
    )
    return guided(turn, item, work)


def _nearest_in_meaning(turn: Turn, title: str, line: str) -> Reply:
    """A line may be remembered by its sense alone, or be no line but a plot."""
    model = turn.model_or_none(search_model.ENGINE)
    kinds = [kind for kind in search_model.KINDS if model and kind in model.shelves]
    if "songs" in kinds and not read_query(line).is_plot:
        kinds = ["songs"]
    searches = [search(turn, kind, line) for kind in kinds if turn.library.count(kind)]
    hits = [(hit, found) for found in searches for hit in found.top(_NEAREST) if hit.closeness >= GOOD]
    hits = sorted(hits, key=lambda one: -one[0].closeness)[:_NEAREST]
    works = turn.library.catalogue.works_by_id(hit.id for hit, _ in hits)
    items = tuple(
        _item(turn, work, found.passage(work), hit.closeness)
        for hit, found in hits
        if (work := works.get(hit.id))
    )
    said = Line(turn.say("search.no_line_but" if items else "search.no_line"))
    return Reply(title, (said,), items, status="not_found", resolved={"match": "none"})
