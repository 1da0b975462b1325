"""Figure 2 and table 2 of Sadamitsu et al., on the catalogue's rated reviews."""

from collections.abc import Callable

import numpy as np

from bot.charts.opinions import accuracy_chart
from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.opinions import as_review
from bot.operations.evaluate.findings import Findings, Table
from engines.opinions import LANGUAGES
from engines.opinions.experiment import FOLDS, TOPIC_COUNTS, Accuracies, cross_validate, topic_dictionary
from engines.opinions.fitting import examples_among, ratings_of
from engines.opinions.polarity import FEWEST_OF_A_SIGN, can_learn, signs_of

_DICTIONARY_NOTE = "Equation 5 ranks a word by how much further it leans in this topic than in the others."


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    results, dictionaries = {}, []
    for lang in LANGUAGES:
        reviews = [*map(as_review, library.catalogue.works("reviews", lang))]
        signs = signs_of(ratings_of(reviews))
        rows = [row for row in examples_among(signs, seed=0) if signs[row]]
        if not can_learn(signs[rows]):
            continue
        step(f"cross-validating on {len(rows):,} reviews ({lang})")
        corpus = library.corpus([reviews[row].whole for row in rows], lang)
        results[lang] = cross_validate(corpus, signs[rows], lang)
        entries = [[", ".join(words) for words in topic] for topic in topic_dictionary(corpus, signs[rows])]
        title = f"Table 2: opinion words that depend on the topic ({lang})"
        dictionaries.append(Table(title, ("Topic", "Positive", "Negative"), entries, _DICTIONARY_NOTE))
    if not results:
        raise OperatorError(
            f"Evaluating opinions needs at least {FEWEST_OF_A_SIGN} positive and {FEWEST_OF_A_SIGN} negative "
            "rated reviews in one language. Run `meguri import reviews FILE`."
        )
    curves = {lang: result.by_topics for lang, result in results.items()}
    levels = {lang: result.others for lang, result in results.items()}
    return Findings(
        [_accuracy_table(results), *dictionaries],
        {"opinions-accuracy": accuracy_chart(TOPIC_COUNTS, curves, levels)},
    )


def _accuracy_table(results: dict[str, Accuracies]) -> Table:
    names = [f"PLSA with MCE, T = {count}" for count in TOPIC_COUNTS] + [*next(iter(results.values())).others]
    columns = np.array([[*result.by_topics, *result.others.values()] for result in results.values()])
    return Table(
        "Figure 2: accuracy (%) by the number of topics T",
        ("Classifier", *results),
        [[name, *row] for name, row in zip(names, columns.T.tolist(), strict=True)],
        f"{FOLDS}-fold cross-validation. Reviews of three stars or of none are left out.",
    )
