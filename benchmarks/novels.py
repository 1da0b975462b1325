"""Novel tags: quality and training speed beside Doc2Vec and ridge, memory and search at the paper's sizes.

python -m benchmarks.novels DATA_DIR [en] [ja] [memory] [search]
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks import generated
from bot.features.novels.search import novel_search
from bot.library.novels import SITE_TAGS, Novel, build
from bot.operations.evaluate.novels import DEFAULT, TAGS, answer, tag_lists
from bot.turn import Turn
from engines.tags.candidates import choose_candidates
from engines.tags.geometry import DIRECTIONS, as_place
from engines.tags.index import TagIndex
from engines.tags.measures import quality, right_counts
from engines.tags.model import Shelf, TagModel
from engines.tags.paper import USUAL_PATTERN, fit_paper_tagger
from engines.tags.words import content_lemma
from engines.text.analyser import analyse_corpus
from engines.text.tokens import Corpus
from storage.rows import Work

TARGETS = {"en": 1.0, "ja": 0.55}
TAGGED_ROWS = 661_495


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def load(data, lang, split):
    rows = generated.rows(data, f"novels_{lang}_{split}")
    return [
        Novel(n, r["id"], r.get("author", ""), tuple(r["tags"]), r["title"], r["text"])
        for n, r in enumerate(rows)
    ]


def ridge_peer(corpus, candidates, texts):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    vectoriser = TfidfVectorizer(
        analyzer=lambda tokens: filter(None, map(content_lemma, tokens)), sublinear_tf=True, min_df=2
    )
    features = vectoriser.fit_transform(map(corpus.tokens, range(len(corpus))))
    ridge, seconds = timed(
        Ridge(fit_intercept=False, solver="cholesky").fit, features, candidates.labels.toarray()
    )
    scores = ridge.predict(vectoriser.transform(texts))
    return [[candidates.tags[tag] for tag in np.argsort(-row)[:TAGS]] for row in scores], seconds


def compare(data, lang):
    """Held-out novels are tagged from their text alone, as if pasted."""
    import gensim  # noqa: F401  (imports are not timed)

    import engines.tags.fitting  # noqa: F401

    train, test = load(data, lang, "train"), load(data, lang, "test")
    started = time.perf_counter()
    corpus = analyse_corpus([novel.titled_text for novel in train], lang)
    analysis = time.perf_counter() - started
    held_out = analyse_corpus([novel.text for novel in test], lang)
    texts = [held_out.tokens(row) for row in range(len(test))]
    model, ours = timed(build, {lang: train}, lambda *_: corpus)
    shelf, candidates = model.shelves[lang], choose_candidates(model.index, slice(None), SITE_TAGS)
    lengths = [len(novel.text) for novel in train]
    shelf.papers[USUAL_PATTERN], theirs = timed(fit_paper_tagger, corpus, lengths, candidates, USUAL_PATTERN)
    lists = tag_lists(answer(shelf, texts), model.index, shelf)
    lists["scikit-learn ridge"], ridge = ridge_peer(corpus, candidates, texts)
    truths = [novel.tags for novel in test]
    report = [
        f"{lang}: {len(train)} + {len(test)} novels; right of five, near-duplicate pairs, narrowing, empty"
    ]
    for method, given in lists.items():
        report.append(
            f"  {method:26}" + "".join(f"{figure:8.3f}" for figure in quality(model.index, given, truths))
        )
    error = np.std(right_counts(lists[DEFAULT], truths)) / len(test) ** 0.5
    report += [
        f"  target: right >= {TARGETS[lang]} (standard error {error:.3f}); fewer duplicates than plain",
        f"  CPU from tokens: default {ours:.2f} s, Doc2Vec {theirs:.1f} s ({theirs / ours:.1f}x, target 5x),"
        f" ridge's solve alone {ridge:.1f} s; the analysis that all share took {analysis:.1f} s",
    ]
    return "\n".join(report)


def zipf_tags(rows, kinds):
    """About 5.8 tags a novel, as on Narou."""
    chance = np.random.default_rng(0)
    shares = 1 / (np.arange(kinds) + 2.0)
    names = np.array([f"tag{number}" for number in range(kinds)], object)
    sizes = 1 + chance.poisson(4.8, rows)
    drawn = names[chance.choice(kinds, sizes.sum(), p=shares / shares.sum())]
    return [tuple(dict.fromkeys(own)) for own in np.split(drawn, np.cumsum(sizes)[:-1])]


def memory(data):
    """Tokens are recombined as the texts are, which spares minutes of analysis."""
    real = load(data, "ja", "train")[:800]
    tokens = analyse_corpus([novel.text for novel in real], "ja")
    pairs = np.random.default_rng(0).integers(len(real), size=(generated.NOVELS, 2))
    novels = [
        real[a]._replace(work=number, tags=tags, text=real[a].text[:2500] + real[b].text[-2500:])
        for number, ((a, b), tags) in enumerate(zip(pairs, zipf_tags(len(pairs), 20_000), strict=True))
    ]
    corpus = Corpus.of_rows(
        tokens.types, [np.append(tokens.row(a)[:1600], tokens.row(b)[-1600:]) for a, b in pairs]
    )
    model, seconds = timed(build, {"ja": novels}, lambda *_: corpus)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    tagger = model.shelves["ja"].tagger
    _, asked = timed(
        lambda: [tagger.suggest(bag, TAGS, lesson) for bag, lesson in map(tagger.recall, range(200))]
    )
    return (
        f"{len(novels):,} novels, {len(corpus.ids):,} tokens, {len(tagger.tags):,} tags: {seconds:.0f} s CPU,"
        f" peak {peak:.2f} GB (target 4); tags in {asked * 5:.1f} ms"
    )


def search(data):
    """The whole handler (count, likeness, buttons) over a library in memory, beside Python's sets."""
    chance = np.random.default_rng(0)
    tags = zipf_tags(TAGGED_ROWS, 100_000)
    places = as_place(chance.standard_normal((TAGGED_ROWS, DIRECTIONS), np.float32))
    model = TagModel(TagIndex.of(range(TAGGED_ROWS), tags), places, {"ja": Shelf(0, TAGGED_ROWS, None, {})})
    library = SimpleNamespace(
        load=lambda engine: SimpleNamespace(model=model),
        alive=lambda kind, ids, present=np.ones(TAGGED_ROWS, bool): present.take(ids),  # noqa: B008
        catalogue=SimpleNamespace(
            works_by_id=lambda ids: {n: Work("novels", "ja", "", "", tags=tags[n]) for n in ids}
        ),
    )
    sets = {f"tag{n}": set(model.index.bearers(f"tag{n}").tolist()) for n in range(100)}

    def ours(wanted, unwanted):
        turn = Turn(None, library, None, {}, "", "ja", "novel_search")
        return novel_search(turn, wanted, unwanted, read=7, anchors=[(7, 1.0)])

    def peer(wanted, unwanted):
        rows = set.intersection(*map(sets.get, wanted)).difference(*map(sets.get, unwanted))
        return np.argsort(places[np.fromiter(rows, int)].astype(np.float32) @ places[7])

    drawn = [[f"tag{n}" for n in chance.choice(100, 4, replace=False)] for _ in range(100)]
    queries = [(some[: 1 + n % 3], some[3:] * (n % 2)) for n, some in enumerate(drawn)]
    worst = [(["tag0"], []), (["tag0"], ["tag1"]), (["tag0", "tag1"], ["tag2"])] * 5
    ours(*worst[0])
    report = [
        f"search over {TAGGED_ROWS:,} rows (target 20 ms); the commonest tag is on {len(sets['tag0']):,}"
    ]
    for label, asked in (("the 100 commonest tags", queries), ("the 3 commonest", worst)):
        for name, run in (("meguri", ours), ("sets, ranking only", peer)):
            times = [timed(run, *query)[1] * 1000 for query in asked]
            report.append(f"  {label}, {name}: mean {np.mean(times):.1f} ms, most {max(times):.1f} ms")
    return "\n".join(report)


def run_part(data, part):
    return compare(data, part) if part in TARGETS else {"memory": memory, "search": search}[part](data)


def main(data, parts):
    # A fresh process a part, so that each peak of memory is its own.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context, max_tasks_per_child=1) as pool:
        for report in pool.map(run_part, [data] * len(parts), parts):
            print(report, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["en", "ja", "memory", "search"])
