"""How a book is written, where members ask for that: in rhyme, with a refrain, or as facts."""

import re
from collections import Counter

from engines.books.model import Book
from engines.text.folding import name_key

FORMS = ("rhyme", "repetition", "facts")

_LAST_WORD = re.compile(r"\b([a-z]{2,20})(?:[,.!?;]|\s{0,3}$)", re.MULTILINE)
_RIME = re.compile("(?:[aeiou]+[^aeiou]e|[aeiouy]+[^aeiouy]*)(?<!ing)(?<!ed)(?<!er)(?<!es)(?<![^aeiou]y)$")
_RHYMED = 0.14  # of the clauses; couplets reach a half at most
_FEWEST_RHYMES = 3
_REFRAIN = {"ja": 6, "en": 14}  # letters
_REPEATED = 0.25  # of a text's runs of that length
_OPENING = 3000  # letters in which refrains are sought
_STATING = re.compile(r"\b(?:is|are|has|have|can)\b|(?:です|ます)。")
_NARRATING = re.compile(r"\b(?:was|were|had|said|says|i|my|me)\b|た。|ぼく|わたし|私")
_STATED = 4  # statements for each narration, and at the least


def forms_of(book: Book) -> tuple[bool, ...]:
    """In the order of `FORMS`."""
    return _rhymes(book), _repeats(book), _states_facts(book)


def _rhymes(book: Book) -> bool:
    """Whether many clauses end like one of the next two. Spelling stands in for sound."""
    words = _LAST_WORD.findall(book.text.lower()) if book.lang == "en" else []
    rimes = [(word, rime[0]) for word in words if (rime := _RIME.search(word))]
    rhymed = sum(
        any(rime == other and word != later for later, other in rimes[place + 1 : place + 3])
        for place, (word, rime) in enumerate(rimes)
    )
    return rhymed >= max(_FEWEST_RHYMES, _RHYMED * len(words))


def _repeats(book: Book) -> bool:
    letters, size = name_key(book.text[:_OPENING]), _REFRAIN.get(book.lang, _REFRAIN["en"])
    runs = Counter(letters[start : start + size] for start in range(len(letters) - size))
    return sum(uses for uses in runs.values() if uses > 2) > _REPEATED * runs.total()


def _states_facts(book: Book) -> bool:
    """It tells what is so, in the present and of nobody in particular."""
    text = book.text.lower()
    return len(_STATING.findall(text)) >= _STATED * max(len(_NARRATING.findall(text)), 1)
