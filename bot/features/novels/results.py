"""A novel as a result, and the tagged novels that are still as the model read them."""

from collections.abc import Iterable, Sequence
from functools import partial

from bot.core.excerpts import clipped
from bot.core.reply import Button, Item
from bot.library.novels import ENGINE, reading_time
from bot.turn import Turn
from engines.tags import Form
from engines.tags.genres import genres, likely_genres
from engines.tags.index import Rows
from storage.rows import Work

NOVELS = 5  # on a page
MOST_ITEM_BUTTONS = 10
_LONGEST_LABEL = 20
_MOST_TAGS_SHOWN = 6
_COMMONEST_TELLING = 0.2  # of the novels: a commoner tag says nothing of one
_FEW_BEARERS = 20
_FORMS = {Form.ESSAY: "novels.essay", Form.COLLECTION: "novels.collection", Form.SHORT: "novels.short_story"}


def bearers(turn: Turn, tags: Sequence[str], exclude: Sequence[str] = (), besides: int | None = None) -> Rows:
    index = turn.model(ENGINE).tags.index
    rows = index.search(tags, exclude, partial(turn.alive, ENGINE, "novels"))
    own = None if besides is None else index.row_of(besides)
    return rows if own is None else rows[rows != own]


def tag_list(turn: Turn, tags: Sequence[str]) -> str:
    """A library's subject headings have commas of their own."""
    return "; ".join(tags) if any("," in tag for tag in tags) else turn.listed(tags)


def telling_tags(turn: Turn, tags: Iterable[str]) -> list[str]:
    """Rarest first, and none so common that it says nothing."""
    index = turn.model(ENGINE).tags.index
    most = max(_COMMONEST_TELLING * len(index.works), _FEW_BEARERS)
    return [tag for count, tag in sorted((len(index.bearers(tag)), tag) for tag in tags) if count <= most]


def form_of(turn: Turn, work: Work) -> Form:
    model = turn.model(ENGINE).tags
    row = model.index.row_of(work.id)
    return Form(0 if row is None else int(model.facts.forms[row]))


def genres_of(turn: Turn, work: Work | None) -> list[int]:
    """An essay on detective stories is no mystery."""
    model = turn.model(ENGINE).tags
    if not work or (row := model.index.row_of(work.id)) is None or Form.ESSAY in form_of(turn, work):
        return []
    return likely_genres(model.facts.genres[row])


def genre_names(turn: Turn, work: Work) -> list[str]:
    """Beside "sea adventure", "adventure" says nothing."""
    names = [genres()[number].names[turn.lang] for number in genres_of(turn, work)]
    return [name for name in names if not any(name in other for other in names if other != name)]


def tag_line(turn: Turn, work: Work, first: Sequence[str] = ()) -> str:
    telling = {*first, *telling_tags(turn, work.tags)}
    tags = sorted(filter(telling.__contains__, work.tags), key=lambda tag: tag not in first)[
        :_MOST_TAGS_SHOWN
    ]
    return turn.say("novels.tagged", tags=tag_list(turn, tags)) if tags else ""


def like_buttons(turn: Turn, items: Sequence[Item]) -> list[Button]:
    labels = ((item, clipped(item.label, _LONGEST_LABEL)) for item in items[:NOVELS])
    return [
        Button(turn.say("search.buttons.like", title=label), "similar_novels", {"novel": item.work})
        for item, label in labels
    ]


def novel_item(turn: Turn, work: Work, place: int, why: Sequence[str], score: float | None = None) -> Item:
    """The time of an opening is given only where the member asked about time."""
    time, flags = reading_time(turn.model(ENGINE), work), form_of(turn, work)
    form = next((turn.say(key) for flag, key in _FORMS.items() if flag in flags), "")
    minutes, length = max(round(time.minutes), 1), ""
    if time.whole:
        length = turn.say("novels.minutes", count=minutes)
    elif turn.args.keys() & {"max_minutes", "shorter"}:
        length = turn.say("novels.over_minutes" if work.text else "novels.unknown_length", count=minutes)
    return Item(
        "novel",
        work.public_id,
        work.title,
        "\n".join(filter(None, why)),
        " · ".join(filter(None, (work.creator, *genre_names(turn, work), form, length))),
        score,
        work.url,
        work.id,
        Button(work.title, "work", {"work": work.id}) if place < MOST_ITEM_BUTTONS else None,
        facts={"minutes": minutes if time.whole else None},
    )
