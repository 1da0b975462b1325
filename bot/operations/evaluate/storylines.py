"""Watanabe et al.'s experiment on the operator's songs: τ, the transition table and each topic's words."""

import functools
from collections.abc import Callable

import numpy as np

from bot.charts.storylines import tau_histogram, transition_heatmap
from bot.core.errors import OperatorError
from bot.library.library import Library
from bot.library.vectors import cached_encoding
from bot.operations.evaluate.findings import Findings, Table
from engines.arrays import Floats
from engines.storylines import TooFewSongs
from engines.storylines.experiment import (
    CANDIDATES,
    FOLDS,
    NEAREST,
    SUGGESTIONS,
    cross_validate,
    next_stanza_hits,
    standard_error,
)
from engines.storylines.paper import ContentModel

_METHODS = {"default": "Default: place from cues", "paper": "Paper: content model"}
_SUGGESTERS = {"default": "Default", "paper": "Paper: content model", "blind": "Ignoring the draft"}


def evaluate(library: Library, step: Callable[[str], None]) -> Findings:
    tables, charts = [], {}
    for lang in library.catalogue.languages("songs"):
        texts = [work.text for work in library.catalogue.works("songs", lang)]
        corpus = library.corpus(texts, lang)
        try:
            taus, model = cross_validate(corpus, lang, functools.partial(_announce, step, lang))
        except TooFewSongs:
            continue
        by_method = {_METHODS[method]: scores for method, scores in taus.items()}
        names = [name.en for name in model.names]
        tables += [_taus(lang, by_method), _transitions(lang, model), _words(lang, model)]
        step(f"Suggesting held-out songs' next stanzas ({lang})")
        tables.append(_hits(lang, next_stanza_hits(texts, corpus, lang, cached_encoding(library))))
        charts[f"tau-{lang}"] = tau_histogram(f"Putting stanzas back in order ({lang})", by_method)
        title = f"Topic transitions, % ({lang})"
        charts[f"transitions-{lang}"] = transition_heatmap(title, names, model.chain.transitions)
    if not tables:
        raise OperatorError(f"This needs {FOLDS} songs of 3 to 6 stanzas in one language. Import more songs.")
    return Findings(tables, charts)


def _announce(step: Callable[[str], None], lang: str, fold: int) -> None:
    step(f"Ordering held-out songs ({lang}, fold {fold + 1} of {FOLDS})")


def _taus(lang: str, taus: dict[str, Floats]) -> Table:
    return Table(
        f"Kendall's τ on held-out songs ({lang})",
        ("Method", "Songs", "Mean τ", "Standard error", "τ > 0", "Exact order"),
        [
            (name, len(t), float(t.mean()), standard_error(t), float(np.mean(t > 0)), float(np.mean(t == 1)))
            for name, t in taus.items()
        ],
        f"{FOLDS} folds over shuffled songs of 3 to 6 stanzas. A random order scores 0.",
    )


def _hits(lang: str, hits: dict[str, Floats]) -> Table:
    return Table(
        f"The true next stanza among the suggestions' nearest ({lang})",
        ("Method", "Drafts", "Share", "Standard error"),
        [(_SUGGESTERS[method], len(h), float(h.mean()), standard_error(h)) for method, h in hits.items()],
        f"Among the {NEAREST} nearest, of up to {CANDIDATES} stanzas, to one of {SUGGESTIONS} suggestions.",
    )


def _transitions(lang: str, model: ContentModel) -> Table:
    numbers = [str(topic + 1) for topic in range(len(model.names))]
    percent = np.roll(model.chain.transitions, 1, axis=0) * 100
    return Table(
        f"Transitions of the paper's model, % ({lang})",
        ("From", *numbers, "END"),
        [(name, *(f"{p:.1f}" for p in row)) for name, row in zip(["START", *numbers], percent, strict=True)],
    )


def _words(lang: str, model: ContentModel) -> Table:
    topics = zip(model.names, model.shares, model.top_words, strict=True)
    stop = "the joint probability stopped rising" if model.trace.settled else "that is the limit"
    return Table(
        f"Topics of the paper's model ({lang})",
        ("Topic", "Name", "Stanzas", "Words"),
        [(n, name.en, f"{share:.1%}", " ".join(words)) for n, (name, share, words) in enumerate(topics, 1)],
        f"From the last fold. Sampling ended after {model.trace.sweeps} sweeps: {stop}.",
    )
