"""Novel tags: quality and training speed beside Doc2Vec and ridge, training and search at the paper's sizes.

python -m benchmarks.novels DATA_DIR [en] [ja] [training] [search]
"""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks import generated
from bot.core.query import Query
from bot.core.reply import Known
from bot.core.settings import DEFAULT_ENCODER
from bot.features.novels.search import novel_search
from bot.library.encoder import load_encoder
from bot.library.novels import SITE_TAGS, Novels
from bot.turn import Turn
from engines.tags import Novel, TagIndex, TagModel, experiment, fit, recall, suggest
from engines.tags.experiment import DEFAULT, TAGS
from engines.tags.model import Facts, as_places
from engines.tags.paper import USUAL_PATTERN, fit_paper_tagger, paper_labels
from engines.tags.settings import DIRECTIONS
from engines.text.analyser import analyse_corpus
from engines.text.legible import spelling
from storage.rows import Work

TAGGED_ROWS = 661_495


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def load(data, lang, split):
    """In the order that `fit` gives them."""
    rows = generated.rows(data, f"novels_{lang}_{split}")
    novels = [
        Novel(n, r["title"], r["text"], tuple(r["tags"]), r.get("author", ""), lang)
        for n, r in enumerate(rows)
    ]
    return sorted(novels, key=lambda novel: (novel.author, novel.title, novel.text))


def remembering(encoder):
    """As the cache does, which the search index fills with the same words."""
    known = {}

    def encode(texts):
        new = [text for text in texts if text not in known]
        known.update(zip(new, encoder.encode(new), strict=True))
        return np.array([known[text] for text in texts])

    return encode


def ridge_peer(corpus, candidates, texts):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    vectoriser = TfidfVectorizer(
        analyzer=lambda tokens: filter(None, map(spelling, tokens)), sublinear_tf=True, min_df=2
    )
    features = vectoriser.fit_transform(map(corpus.tokens, range(len(corpus))))
    ridge, seconds = timed(
        Ridge(fit_intercept=False, solver="cholesky").fit, features, candidates.borne.toarray()
    )
    scores = ridge.predict(vectoriser.transform(texts))
    return [[candidates.tags[tag] for tag in np.argsort(-row)[:TAGS]] for row in scores], seconds


def compare(data, lang):
    """Held-out novels are tagged from their text alone, as if pasted."""
    import gensim  # noqa: F401  (imports are not timed)

    train, test = load(data, lang, "train"), load(data, lang, "test")
    corpus, analysis = timed(analyse_corpus, [novel.titled_text for novel in train], lang)
    held_out, truths = analyse_corpus([novel.text for novel in test], lang), [novel.tags for novel in test]
    encode = remembering(load_encoder(DEFAULT_ENCODER, download=True))
    fitting = partial(fit, train, left_out=SITE_TAGS, analyse=lambda *_: corpus)
    (_, cold), (model, ours) = timed(fitting, encode), timed(fitting, encode)
    labels = paper_labels(model.index, np.arange(len(train)), SITE_TAGS)
    paper, theirs = timed(fit_paper_tagger, corpus, [len(n.text) for n in train], labels, USUAL_PATTERN)
    model.taggers[lang].papers[USUAL_PATTERN] = paper
    answers = experiment.answer(model, held_out, lang, encode)
    lists = experiment.tag_lists(answers, model, lang)
    without = experiment.answer(fitting(), held_out, lang)
    lists["default, no encoder"] = experiment.tag_lists(without, model, lang)[DEFAULT]
    lists["scikit-learn ridge"], ridge = ridge_peer(corpus, labels, map(held_out.tokens, range(len(test))))
    error = np.std(experiment.right_counts(lists[DEFAULT], truths)) / len(test) ** 0.5
    return "\n".join(
        [
            f"{lang}: {len(train)} + {len(test)} novels; right of five, near-duplicates, narrowing, empty",
            *(
                f"  {method:26}"
                + "".join(f"{x:8.3f}" for x in experiment.quality(model.index, given, truths))
                for method, given in lists.items()
            ),
            f"  standard error of the default's right tags {error:.3f}",
            "  offered: {:.1%} right, {:.1%} of novels get one".format(*experiment.offering(answers, truths)),
            *(
                "  scores {}: {} tags, mean {:.2f}, right {:.2f}".format(*band)
                for band in experiment.reliability(answers, truths)
            ),
            f"  CPU from tokens: default {ours:.1f} s ({cold:.1f} s with its words to encode), Doc2Vec"
            f" {theirs:.1f} s, ridge's solve alone {ridge:.1f} s; shared analysis {analysis:.1f} s",
        ]
    )


def zipf_tags(rows, kinds):
    """About 5.8 tags a novel, as on Narou."""
    chance = np.random.default_rng(0)
    shares = 1 / (np.arange(kinds) + 2.0)
    names = np.array([f"tag{number}" for number in range(kinds)], object)
    sizes = 1 + chance.poisson(4.8, rows)
    drawn = names[chance.choice(kinds, sizes.sum(), p=shares / shares.sum())]
    return [tuple(dict.fromkeys(own)) for own in np.split(drawn, np.cumsum(sizes)[:-1])]


def training(data, count=generated.NOVELS):
    """From texts, with the words' vectors at hand, as they are once the search index is built."""
    real = load(data, "ja", "train")
    pairs = np.random.default_rng(0).integers(len(real), size=(count, 2))
    novels = (
        real[a]._replace(id=number, tags=tags, text=real[a].text[:2500] + real[b].text[-2500:])
        for number, ((a, b), tags) in enumerate(zip(pairs, zipf_tags(count, 20_000), strict=True))
    )
    chance, started = np.random.default_rng(0), time.perf_counter()
    model = fit(novels, lambda texts: chance.standard_normal((len(texts), 384), np.float32))
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    _, asked = timed(lambda: [suggest(recall(model, work), TAGS) for work in range(200)])
    return (
        f"{count:,} novels, {len(model.taggers['ja'].tags):,} tags: {seconds:.0f} s with analysis,"
        f" peak {peak:.2f} GB; tags in {asked * 5:.1f} ms"
    )


def search(data):
    """The whole handler (count, likeness, buttons) over a library in memory, beside Python's sets."""
    chance = np.random.default_rng(0)
    tags = zipf_tags(TAGGED_ROWS, 100_000)
    places = as_places(chance.standard_normal((TAGGED_ROWS, DIRECTIONS), np.float32))
    index = TagIndex.of(range(TAGGED_ROWS), tags)
    nothing, authors = np.zeros(TAGGED_ROWS, np.uint8), chance.integers(50_000, size=TAGGED_ROWS)
    facts = Facts(np.full(TAGGED_ROWS, b"ja"), authors, nothing, places, nothing[:, None], nothing)
    model = Novels(TagModel(index, facts, None, {}), {})
    loaded = SimpleNamespace(model=model, manifest=SimpleNamespace(clock=0))
    present = np.ones(TAGGED_ROWS, bool)
    library = SimpleNamespace(
        alive=lambda kind, ids, clock: present.take(ids),
        catalogue=SimpleNamespace(
            works_by_id=lambda ids: {n: Work("novels", "ja", "", "", tags=tags[n]) for n in ids}
        ),
    )
    models = SimpleNamespace(library=library, load=lambda engine: loaded)
    sets = {f"tag{n}": set(index.bearers(f"tag{n}").tolist()) for n in range(100)}

    def ours(wanted, unwanted):
        turn = Turn(None, Query("ja", "novel_search"), "", models, None, {})
        return novel_search(turn, [*map(Known, wanted)], exclude=[*map(Known, unwanted)], read=7, anchors=[7])

    def peer(wanted, unwanted):
        rows = set.intersection(*map(sets.get, wanted)).difference(*map(sets.get, unwanted))
        return np.argsort(places[np.fromiter(rows, int)].astype(np.float32) @ places[7])

    drawn = [[f"tag{n}" for n in chance.choice(100, 4, replace=False)] for _ in range(100)]
    queries = [(some[: 1 + n % 3], some[3:] * (n % 2)) for n, some in enumerate(drawn)]
    worst = [(["tag0"], []), (["tag0"], ["tag1"]), (["tag0", "tag1"], ["tag2"])] * 5
    ours(*worst[0])
    report = [f"search over {TAGGED_ROWS:,} rows; the commonest tag is on {len(sets['tag0']):,}"]
    for label, asked in (("the 100 commonest tags", queries), ("the 3 commonest", worst)):
        for name, run in (("meguri", ours), ("sets, ranking only", peer)):
            times = [timed(run, *query)[1] * 1000 for query in asked]
            report.append(f"  {label}, {name}: mean {np.mean(times):.1f} ms, most {max(times):.1f} ms")
    return "\n".join(report)


def run_part(data, part):
    return (
        compare(data, part) if part in ("en", "ja") else {"training": training, "search": search}[part](data)
    )


def main(data, parts):
    # A fresh process a part, so that each peak of memory is its own.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for report in pool.map(run_part, [data] * len(parts), parts):
            print(report, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["en", "ja", "training", "search"])
