"""The reviews' model: classifiers, a search index and what each review says, for each language."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from bot.library.engine import Engine, Training
from bot.library.library import Library
from bot.library.vectors import cached_encoding
from engines.opinions import LANGUAGES, OpinionModel, Review, fit, fold, judge
from engines.opinions.names import title_key
from storage.rows import Work


def as_review(work: Work) -> Review:
    return Review(work.id, work.lang, work.text, work.title, work.creator, work.rating, work.category)


def other_names(library: Library) -> Callable[[str], list[str]]:
    """Gives all that the operator's aliases also call a name."""

    def grouped() -> dict[str, list[str]]:
        by_name: defaultdict[str, list[str]] = defaultdict(list)
        for name, alias in library.catalogue.aliases():
            by_name[name].append(alias)
        groups: defaultdict[str, list[str]] = defaultdict(list)
        for name, aliases in by_name.items():
            for spelling in (name, *aliases):
                groups[title_key(spelling)] += [name, *aliases]
        return groups

    groups = library.derived("names of reviewed items", ["aliases"], grouped)
    return lambda name: groups.get(title_key(name), [])


def _train(training: Training) -> OpinionModel:
    reviews = [as_review(work) for lang in LANGUAGES for work in training.catalogue.works("reviews", lang)]
    return fit(reviews, cached_encoding(training.library), training.corpus, training.seed, training.step)


def _fold(training: Training, model: OpinionModel, works: Sequence[Work]) -> OpinionModel:
    return fold(model, [*map(as_review, works)], training.corpus, training.seed)


def _warm(model: OpinionModel) -> None:
    """German is left for its first use: its lemmas take a second and 120 MB."""
    judge(model, "warm", "en")
    judge(model, "暖かい", "ja")


ENGINE = Engine(
    "opinions", OpinionModel, _train, needs=("reviews",), uses_encoder=True, warm=_warm, fold=_fold
)
