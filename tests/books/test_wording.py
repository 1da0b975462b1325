import numpy as np
import pytest

from engines.books import Book, Facet, combined, fit, fit_shelf, fold, like_book, like_passage, wording
from engines.books.wording import SPELLING, Script, count_runs, kind_of
from engines.text.analyser import analyse
from engines.vectors import top_k

KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


@pytest.fixture(scope="module")
def shelf(sample):
    return fit_shelf(sample["ja"])


def test_a_passage_finds_its_book_in_any_script(shelf, sample):
    passage = "\n".join(sample["ja"][11].text.split("\n\n")[2:4])
    readings = [token.reading for token in analyse(passage, "ja")]
    hiragana = "".join(readings)
    for form in passage, hiragana, hiragana.translate(KATAKANA), " ".join(readings), "\u3000".join(readings):
        assert combined(like_passage(shelf, form)).argmax() == 11


def test_runs_are_counted_as_a_plain_scan_counts_them():
    tokens = analyse("ねこねこ、こねこ。ねこのこ", "ja")
    runs = count_runs(Script.of(tokens, "ja"), "ja")
    sound = "".join(token.reading for token in tokens)
    for kind, length in enumerate((2, 3, 4)):
        scanned = [sound[start : start + length] for start in range(len(sound) - length + 1)]
        assert sorted(runs.counts[kind_of(runs.keys) == kind]) == sorted(map(scanned.count, set(scanned)))
    assert runs.counts[kind_of(runs.keys) == SPELLING].sum() == len(tokens)


def test_the_inverted_index_equals_a_dense_product(shelf):
    index = shelf.wording.index
    asked, postings = index.queries.row(3), index.postings
    matrix = np.array([postings.row(term).dense(postings.width) for term in asked.terms])
    assert postings.total(asked) == pytest.approx(asked.weights @ matrix, abs=1e-6)


def test_a_pruned_index_built_in_blocks_still_finds_passages(shelf, sample, monkeypatch):
    monkeypatch.setattr(wording, "_POSTINGS", 1)
    monkeypatch.setattr(wording, "_BLOCK", 1000)
    pruned = fit_shelf(sample["ja"])
    assert len(pruned.wording.index.postings.terms) < len(shelf.wording.index.postings.terms) * 0.7
    assert np.array_equal(pruned.wording.worths, shelf.wording.worths)
    assert combined(like_passage(pruned, sample["ja"][26].text[:70])).argmax() == 26


def test_each_focus_changes_the_order(shelf):
    facets = like_book(shelf, 7)
    assert len({tuple(top_k(combined(facets, focus), 10)) for focus in (None, *facets)}) == 5


def test_makers_are_one_in_any_spelling():
    authors = ("宮沢賢治", "宮澤 賢治", "新美南吉")
    shelf = fit_shelf([Book(n, "ja", "ねこ", authors=(author,)) for n, author in enumerate(authors)])
    assert (like_book(shelf, 0)[Facet.MAKERS] > 0).tolist() == [True, True, False]


@pytest.mark.parametrize("texts", [["あ"], ["。", "!"], ["ねこ", "いぬ", ""], [""]])
def test_a_tiny_shelf_can_be_built_and_searched(sample, texts):
    shelf = fit_shelf([Book(number, "ja", text) for number, text in enumerate(texts)])
    for scores in *like_book(shelf, 0).values(), *like_passage(shelf, sample["ja"][21].text).values():
        assert scores.shape == (len(texts),) and np.isfinite(scores).all()


def test_folding_gives_the_guide_of_a_fitting_and_takes_an_edited_book_off_its_shelf(sample):
    books = sample["en"][:5]
    changed = [books[1]._replace(text="The old cat died."), Book(90, "ja", "ねこが ねました。")]
    folded, refitted = fold(fit(books), changed), fit([books[0], *books[2:], *changed])
    for name in "ids", "minutes", "ages", "strengths":
        assert np.array_equal(getattr(folded.guide, name), getattr(refitted.guide, name))
    assert folded.shelves["en"].rows_of([0, 1, 2, 90]).tolist() == [0, -1, 2, -1]
