"""The tag model, from the catalogue's tagged novels."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bot.core.errors import OperatorError
from bot.library.engine import Engine, Training
from engines.tags.candidates import choose_candidates
from engines.tags.geometry import DIRECTIONS, Place
from engines.tags.index import TagIndex
from engines.tags.model import Shelf, TagModel
from engines.tags.paper import MOST_BEARERS, PATTERNS, PaperTagger, fit_paper_tagger
from engines.text.analyser import analyse
from engines.text.script import sample_across
from engines.text.tokens import Corpus
from storage.catalogue import Catalogue
from storage.rows import Work

# Narou makes authors tick these to zone a novel; they say nothing new to a reader.
SITE_TAGS = frozenset(
    {"R15", "R18", "ボーイズラブ", "ガールズラブ", "残酷な描写あり", "異世界転生", "異世界転移"}
)
_JAPANESE_READ, _OTHER_READ = 6_000, 24_000  # characters: about four thousand tokens either way


class Novel(NamedTuple):
    """As much of a work as tagging reads."""

    work: int
    public_id: str
    author: str
    tags: tuple[str, ...]
    title: str
    text: str

    @classmethod
    def of(cls, work: Work) -> "Novel":
        return cls(
            work.id, work.public_id, work.creator, work.tags, work.title, excerpt(work.body, work.lang)
        )

    @property
    def titled_text(self) -> str:
        return f"{self.title}\n{self.text}"


def excerpt(text: str, lang: str) -> str:
    return sample_across(text, _JAPANESE_READ if lang == "ja" else _OTHER_READ)


def tagged_novels(catalogue: Catalogue) -> dict[str, list[Novel]]:
    found = {
        lang: [Novel.of(work) for work in catalogue.works("novels", lang) if work.tags]
        for lang in catalogue.languages("novels")
    }
    if not any(found.values()):
        raise OperatorError("No novel has tags. Import novels with a `tags` column.")
    return {lang: novels for lang, novels in found.items() if novels}


def build(
    novels: Mapping[str, Sequence[Novel]],
    corpus_of: Callable[[Sequence[str], str], Corpus],
    patterns: Sequence[str] = (),
    seed: int = 0,
    step: Callable[[str], None] = lambda label: None,
) -> TagModel:
    """Doc2Vec is trained on `patterns`. A language with no tag worth suggesting can still be searched."""
    from engines.tags.fitting import fit_tagger

    every = [novel for some in novels.values() for novel in some]
    index = TagIndex.of([novel.work for novel in every], [novel.tags for novel in every])
    places: Place = np.zeros((len(every), DIRECTIONS), np.int8)
    shelves, rows = {}, slice(0, 0)
    for lang, some in novels.items():
        rows = slice(rows.stop, rows.stop + len(some))
        step(f"reading {len(some):,} novels ({lang})")
        corpus = corpus_of([novel.titled_text for novel in some], lang)
        step(f"learning tags ({lang})")
        candidates = choose_candidates(index, rows, SITE_TAGS)
        names = [analyse(tag, lang) for tag in candidates.tags]
        if fitted := fit_tagger(corpus, [novel.author for novel in some], candidates, names, seed):
            tagger, places[rows] = fitted
            papers = {}
            if patterns:
                step(f"training Doc2Vec ({lang})")
                papers = _papers(index, rows, corpus, some, patterns, seed)
            shelves[lang] = Shelf(rows.start, rows.stop, tagger, papers)
    return TagModel(index, places, shelves)


def _papers(
    index: TagIndex, rows: slice, corpus: Corpus, novels: Sequence[Novel], patterns: Sequence[str], seed: int
) -> dict[str, PaperTagger]:
    import joblib

    candidates = choose_candidates(index, rows, SITE_TAGS, MOST_BEARERS)
    lengths = [len(novel.text) for novel in novels]
    fitted = joblib.Parallel(n_jobs=len(patterns), backend="threading")(
        joblib.delayed(fit_paper_tagger)(corpus, lengths, candidates, pattern, seed) for pattern in patterns
    )
    return {tagger.pattern: tagger for tagger in fitted if tagger}


def _train(training: Training[TagModel]) -> TagModel:
    patterns = list(PATTERNS) if training.paper else []
    return build(tagged_novels(training.catalogue), training.corpus, patterns, training.seed, training.step)


def _warm(model: TagModel) -> None:
    model.index.search(model.index.tags[:1])
    model.index.row_of(0)
    for lang, shelf in model.shelves.items():
        shelf.tagger.vocabulary.read(analyse(shelf.tagger.tags[0], lang))


ENGINE = Engine("novels", TagModel, _train, needs=("novels",), slow_paper=True, warm=_warm)
