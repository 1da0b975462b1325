"""Wording the books found, and the ways on from them."""

from collections.abc import Iterator

from bot.core.excerpts import clipped, echoed
from bot.core.reply import Button, Item, Line, Reply
from bot.features.books.choosing import Choice, guide_for
from bot.features.books.matching import Matches
from bot.guidance import guided
from bot.library.books import ENGINE, book_of
from bot.searching import GOOD, Found, caveat, quotation, resolved, status
from bot.turn import Page, Turn
from engines.books import Facet, subjects_of
from engines.books.guide import SLEEPY
from engines.books.lexicon import LANGUAGES
from engines.text.folding import name_key
from storage.rows import Work

_AGES = (3, 5)
_MOST_WITH_BUTTONS = 10
_MOST_READ = 100
_LONGEST_LABEL = 24
_NUMBERING = "0123456789０１２３４５６７８９一二三四五六七八九十上中下()（）. \u3000"  # of chapters
_MOST_WORDS = 4


def listing(turn: Turn, matches: Matches, choice: Choice, page: Page[Work]) -> Reply:
    shown = page.entries
    recognised = matches.book if "book" not in turn.args else None
    opening = [Line(turn.say("books.recognised"))] if recognised else []
    if not shown:
        opening.append(Line(turn.say("books.none")))
    elif matches.unmet:
        opening.append(Line(turn.say("books.unmet", subject=echoed(matches.unmet))))
    elif not matches.any_will_do:
        opening += caveat(turn, choice.found)
    said = (*_cautions(turn, choice, shown), *_left_out(turn, choice, is_short=not page.buttons))
    return Reply(
        title=_title(turn, matches),
        lines=(*opening, *map(Line, said)),
        items=tuple(
            _item(
                turn, matches, choice, work, position, has_button=position - page.start < _MOST_WITH_BUTTONS
            )
            for position, work in enumerate(shown, page.start)
        ),
        start=page.start,
        notes=tuple(map(Line, _footnotes(turn, matches))) if shown else (),
        buttons=(*page.buttons, *_narrowing(turn, choice, shown), *_refocusing(turn, matches, shown)),
        status=status(choice.found) if shown else "not_found",
        resolved=resolved(choice.found) | ({"recognised": recognised.public_id} if recognised else {}),
    )


def _title(turn: Turn, matches: Matches) -> str:
    about = echoed(matches.description)
    if matches.book:
        like = turn.say("books.like_book", title=matches.book.title)
    elif matches.is_example:
        like = turn.say("books.like_text")
    else:
        return turn.say("books.about" if about else "books.any", about=about)
    return turn.say("books.steered", like=like, about=about) if about else like


def _cautions(turn: Turn, choice: Choice, shown: list[Work]) -> Iterator[str]:
    if not shown or turn.args.get("noted"):
        return
    wishes, guide = choice.wishes, guide_for(turn, [work.id for work in shown])
    if wishes.grieves:
        yield turn.say("books.grief")
    if "facts" in wishes.occasions:
        yield turn.say("books.facts")
    if "bedtime" in wishes.occasions and (guide.sleepiness >= SLEEPY).mean() < 1 / 2:
        yield turn.say("books.not_for_bedtime")
    if wishes.too_old(guide).any():
        yield turn.say("books.older", age=wishes.age)


def _left_out(turn: Turn, choice: Choice, is_short: bool) -> Iterator[str]:
    if choice.withheld and not turn.args.get("noted"):
        yield turn.say("books.withheld", count=choice.withheld)
    if choice.too_old and (is_short or choice.found.verdict != "good"):
        yield turn.say("books.too_old", count=choice.too_old)
    if choice.found.has_excluded_the_best:
        yield turn.say("search.excluded")
    if read := turn.args.get("read"):
        yield turn.say("books.read_left_out", count=len(read))


def _item(turn: Turn, matches: Matches, choice: Choice, work: Work, position: int, has_button: bool) -> Item:
    wishes = choice.wishes
    # The card hands these on to its own buttons, so that a child stays protected.
    child = {"age": wishes.age, "max_minutes": wishes.max_minutes, "gentle": wishes.protects or None}
    opening = Button(
        turn.say("books.open", position=position, title=clipped(work.title, _LONGEST_LABEL)),
        "work",
        {"work": work.id, "child": {name: value for name, value in child.items() if value is not None}},
    )
    item = Item(
        "book",
        work.public_id,
        work.title,
        why="\n".join(filter(None, _reasons(turn, matches, choice.found, work))),
        detail=turn.say("books.between").join(filter(None, (work.creator, _licence(work)))),
        url=work.url,
        work=work.id,
        button=opening if has_button else None,
    )
    return guided(turn, item, work, guide_for(turn, [work.id]))


def _licence(work: Work) -> str:
    """Where it asks for credit; the card has the rest."""
    return "" if work.license.casefold().startswith("public domain") else work.license


def _reasons(turn: Turn, matches: Matches, found: Found, work: Work) -> Iterator[str]:
    if found.verdict == "good" and found.closeness[found.ids == work.id][0] < GOOD:
        yield turn.say("search.looser")
    if (passage := found.passage(work)).text.strip(_NUMBERING):
        yield quotation(turn, work, passage)
    if not (liked := matches.book):
        return
    if turn.args.get("focus") == Facet.MAKERS:
        theirs = {name_key(name) for name in book_of(liked).makers}
        if makers := [name for name in book_of(work).makers if name_key(name) in theirs]:
            yield turn.say("books.same_makers", shared=turn.listed(makers))
    elif shelf := turn.model(ENGINE).collection.shelves.get(work.lang):
        subjects = subjects_of(shelf, work.id)
        if shared := [noun for noun in subjects_of(shelf, liked.id) if noun in subjects]:
            yield turn.say("books.in_common", shared=turn.listed(shared[:_MOST_WORDS]))


def _footnotes(turn: Turn, matches: Matches) -> Iterator[str]:
    method, focus = turn.args.get("method", "default"), turn.args.get("focus")
    names = "books.facet" if method == "default" else "books.feature"
    if method != "default":
        features = turn.listed(turn.say(f"{names}.{facet}") for facet in matches.facets)
        yield turn.say(f"books.compared.{method}", features=features)
        if "about" in turn.args:
            yield turn.say("books.not_steered")
    if focus:
        key = "books.focus" if focus in matches.facets else "books.no_focus"
        yield turn.say(key, feature=turn.say(f"{names}.{focus}"))
    yield turn.say("books.notes_are_estimates")


def _narrowing(turn: Turn, choice: Choice, shown: list[Work]) -> Iterator[Button]:
    if choice.withheld and not turn.args.get("noted"):
        yield turn.again(turn.say("books.show_withheld", count=choice.withheld), replace=True, noted=True)
    read = turn.args.get("read", [])
    if read or "focus" in turn.args:
        yield turn.again(turn.say("books.reset"), replace=True, focus=None, read=None)
    for lang in turn.library.catalogue.languages("books") if choice.found.verdict != "good" else ():
        if lang != choice.found.lang and lang in LANGUAGES and "lang" not in turn.args:
            yield turn.again(turn.say("books.in_language", lang=turn.say(f"choices.{lang}")), lang=lang)
    if not shown:
        return
    guide = guide_for(turn, choice.found.ids[choice.found.allowed])
    for age in _AGES if choice.wishes.age is None else ():
        if (guide.ages <= age).any():
            yield turn.again(turn.say("books.for_age", age=age), replace=True, age=age, noted=None)
    if (guide.minutes > 0).any():
        yield turn.again(turn.say("books.shorter"), replace=True, shorter=True)
    if guide.is_picture_book.any() and not guide.is_picture_book.all():
        yield turn.again(turn.say("books.picture_books"), replace=True, picture_books=True)
    seen = [*read, *(work.id for work in shown)][-_MOST_READ:]
    yield turn.again(turn.say("books.read_these"), replace=True, read=seen)


def _refocusing(turn: Turn, matches: Matches, shown: list[Work]) -> Iterator[Button]:
    if not shown or len(matches.facets) < 2:
        return
    for facet in matches.facets:
        if facet != turn.args.get("focus"):
            yield turn.again(turn.say(f"books.same.{facet}"), replace=True, focus=facet.value)
