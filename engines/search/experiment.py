"""Measures that need no labels but a catalogue's own tags."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engines.search.description import read_query
from engines.search.example import by_example
from engines.search.lines import LineIndex, find_line
from engines.search.model import Document, Encode, Floats, Index
from engines.search.query import by_description
from engines.search.reading import Reading
from engines.text.analyser import analyse, analyse_corpus
from engines.text.folding import name_key
from engines.text.tokens import Pos, Token
from engines.vectors import top_k

RARE_TAG = 0.05  # of the works; a commoner tag makes no two of them alike
_LEAST_BEARERS, _COMMONEST_TAG = 5, 0.1
_LINE_WORDS = {"ja": (8, 20), "en": (6, 14)}  # the length of a line that someone would quote

Scorer = Callable[[Document], Floats]


class Remembered(NamedTuple):
    line: str
    damaged: str  # with a word lost and a typo
    in_kana: str


def tf_idf_scorer(index: Index, reading: Reading) -> Scorer:
    """The baseline: the cosine of a text's tf-idf vector with each of the index's works, as read."""
    rows = reading.counts(index.vocabulary).tf_idf(index.idf)

    def score(asked: Document) -> Floats:
        query = Reading.of([asked], index.lang, analyse_corpus).counts(index.vocabulary).tf_idf(index.idf)
        return np.asarray(rows @ query.toarray()[0])

    return score


def description_scorer(index: Index, encode: Encode | None) -> Scorer:
    return lambda asked: by_description(index, read_query(asked.text, encode)).scores


def example_scorer(index: Index, oeuvre: float) -> Scorer:
    return lambda asked: by_example(index, asked, index.lang, None, oeuvre).scores


def tags_to_ask(tags: Sequence[Sequence[str]], count: int) -> list[str]:
    bearers = Counter(tag for some in tags for tag in some).most_common()
    most = max(_LEAST_BEARERS, _COMMONEST_TAG * len(tags))
    return [tag for tag, works in bearers if _LEAST_BEARERS <= works <= most][:count]


def tag_precision(score: Scorer, tags: Sequence[Sequence[str]], asked: Sequence[str], k: int = 10) -> float:
    """The share of the first `k` for a tag's name that bear the tag."""
    return float(
        np.mean([tag in tags[row] for tag in asked for row in top_k(score(Document(0, "", tag)), k)])
    )


def rare_tags(tags: Sequence[Sequence[str]]) -> list[set[str]]:
    bearers = Counter(tag for some in tags for tag in some)
    return [{tag for tag in some if bearers[tag] <= max(2, RARE_TAG * len(tags))} for some in tags]


def likeness_precision(
    score: Scorer, documents: Sequence[Document], tags: Sequence[set[str]], rows: Sequence[int], k: int = 5
) -> float:
    """The share of the `k` works by other authors most like each of `rows` that share a tag with it."""
    authors = np.array([one.author or f"#{one.id}" for one in documents])
    shared = [
        bool(tags[row] & tags[other])
        for row in rows
        for other in top_k(np.where(authors == authors[row], -np.inf, score(documents[row])), k)
    ]
    return float(np.mean(shared))


def remembered_lines(
    documents: Sequence[Document], lang: str, count: int, seed: int = 0
) -> Iterator[Remembered]:
    """A line or sentence from each of up to `count` documents."""
    chance = np.random.default_rng(seed)
    least, most = _LINE_WORDS.get(lang, _LINE_WORDS["en"])
    for row in chance.permutation(len(documents)).tolist():
        lines = documents[row].text.replace("。", "\n").replace(". ", "\n").split("\n")
        drawn = (lines[place] for place in chance.permutation(len(lines))[:20])
        worded = ((line, _words(line, lang)) for line in drawn)
        line, words = next((one for one in worded if least <= len(one[1]) <= most), ("", []))
        if words:
            lost = chance.integers(1, len(words) - 1)
            letters = list(
                ("" if lang == "ja" else " ").join(w.surface for n, w in enumerate(words) if n != lost)
            )
            letters[chance.integers(len(letters))] = chance.choice(
                list("あかさたな" if lang == "ja" else "etaon")
            )
            yield Remembered(line, "".join(letters), "".join(word.reading for word in words))
            if (count := count - 1) == 0:
                return


def found_first(index: LineIndex, texts: dict[int, str], asked: Sequence[tuple[str, str]]) -> float:
    """Of (line, as remembered), the share whose first plausible match is a work that has the line."""
    hits = []
    for line, remembered in asked:
        first = next(
            (one for one in find_line([index], remembered, lambda ids: texts) if one.is_plausible), None
        )
        hits.append(first is not None and name_key(line) in name_key(texts[first.id]))
    return float(np.mean(hits))


def _words(line: str, lang: str) -> list[Token]:
    return [token for token in analyse(line, lang) if token.pos not in (Pos.SYMBOL, Pos.BREAK)]
