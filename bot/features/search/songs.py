"""Songs for a description, and songs like a song."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bot.core.excerpts import clipped, echoed
from bot.core.reply import Button, Item, Known, Line, Reply
from bot.features.search.lines import SHOWN, line_search, quoted_in
from bot.library.search import ENGINE
from bot.searching import GOOD, Found, Hit, caveat, quotation, resolved, search, status
from bot.turn import Turn
from storage.rows import Work

_MOST_ITEM_BUTTONS = 15  # a long page keeps room for the reply's own
_SPARE_PASSAGES = 3  # tried where a channel has seen its share of a song


def song_search(
    turn: Turn, about: str, exclude: Sequence[str] = (), lang: str | None = None, shorter: bool = False
) -> Reply:
    found = search(turn, "songs", about, exclude=exclude, lang=lang)
    is_thin = (found.closeness >= GOOD).sum() <= 1
    if is_thin and not (exclude or found.needs) and (line := quoted_in(turn, about)):
        return line_search(turn, line)
    return _reply(
        turn, found.shorter() if shorter else found, turn.say("search.songs_about", about=echoed(about))
    )


def similar_songs(
    turn: Turn,
    song: Work | None = None,
    text: str = "",
    about: str | None = None,
    exclude: Sequence[str] = (),
    lang: str | None = None,
    shorter: bool = False,
) -> Reply:
    found = search(turn, "songs", about, song or text, exclude, lang)
    title = (
        turn.say("search.songs_like", song=_credited(turn, song))
        if song
        else turn.say("search.songs_like_text")
    )
    if about:
        title = turn.say("search.steered", title=title, about=echoed(about))
    return _reply(turn, found.shorter() if shorter else found, title)


def _credited(turn: Turn, work: Work) -> str:
    return turn.say(
        "search.credit" if work.creator else "search.title", title=work.title, creator=work.creator
    )


def _items(turn: Turn, found: Found, hits: Sequence[Hit], start: int) -> Iterator[Item]:
    songs = turn.library.catalogue.works_by_id(hit.id for hit in hits)
    thoughts = found.thoughts(list(songs.values()), _SPARE_PASSAGES)
    titles = Counter(song.title for song in songs.values())
    for place, hit in enumerate(hit for hit in hits if hit.id in songs):
        song = songs[hit.id]
        quotations = (quotation(turn, song, passage) for passage in thoughts.get(song.id, ()))
        is_looser = hit.closeness < GOOD and found.verdict == "good"
        detail = [song.creator, str(song.year or ""), turn.say("search.looser") if is_looser else ""]
        label = f"{start + place}. {song.title}" if titles[song.title] > 1 else song.title
        yield Item(
            "song",
            song.public_id,
            song.title,
            why="\n".join(filter(None, [next(filter(None, quotations), ""), song.credit])),
            detail=" · ".join(filter(None, detail)),
            score=round(hit.closeness, 3),
            work=song.id,
            button=Button(label, "lyrics", {"song": song.id}) if place < _MOST_ITEM_BUTTONS else None,
        )


def _reply(turn: Turn, found: Found, title: str) -> Reply:
    page = turn.page(found.top(turn.wanted(SHOWN)), SHOWN)
    items = tuple(_items(turn, found, page.entries, page.start))
    buttons = list(page.buttons)
    if items and found.verdict != "none":
        label = turn.say("search.buttons.like", title=clipped(items[0].label, 20))
        buttons.append(Button(label, "similar_songs", {"song": items[0].work}))
    for other in sorted(turn.model(ENGINE).shelves["songs"].keys() & {"ja", "en"} - {found.lang}):
        buttons.append(turn.again(turn.say(f"search.buttons.in_{other}"), lang=Known(other)))
    if found.verdict == "none":
        buttons.append(Button(turn.say("search.buttons.topics"), "topics"))
    lines = caveat(turn, found)
    if found.has_excluded_the_best:
        lines += (Line(turn.say("search.excluded")),)
    is_occasion = items and any(need.occasion for need in found.needs)  # where a wrong tone does most harm
    return Reply(
        title,
        lines,
        items,
        notes=(Line(turn.say("search.read_first")),) if is_occasion else (),
        start=page.start,
        buttons=tuple(buttons),
        status=status(found),
        resolved=resolved(found),
    )
