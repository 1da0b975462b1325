from dataclasses import replace

import numpy as np
import pytest

from bot.library.books import book_of, shelf_of
from engines.books import editions, indexing, kana, query
from engines.books.model import LONGEST_READ, Facet
from engines.books.ranking import Wishes, explain, rank
from engines.books.sounds import SPELLING, Script, count_runs, kind_of
from engines.books.sparse import dense, dot
from engines.text.analyser import analyse, analyse_corpus
from tests.books.conftest import numbered

# The sample is written theme by theme, in runs of these lengths.
CLUSTERS = {"ja": [7, 8, 6, 6, 5, 6, 4], "en": [4, 4, 3, 3, 3, 3]}
KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}


def shelve(works):
    return shelf_of(numbered(works), analyse_corpus)


def best(shelf, asked, count=5, **wishes):
    asked = query.of_book(shelf, asked) if isinstance(asked, int) else query.of_text(shelf, asked, shelf.lang)
    return rank(shelf, asked, Wishes(**wishes), np.ones(len(shelf.ids), bool), count).rows


@pytest.fixture(scope="module")
def shelves(sample):
    return {lang: shelve(works) for lang, works in sample.items()}


@pytest.mark.parametrize("lang", CLUSTERS)
def test_books_find_their_own_theme(shelves, lang):
    themes = np.repeat(range(len(CLUSTERS[lang])), CLUSTERS[lang])
    agreeing = [themes[best(shelves[lang], row, 2)] == theme for row, theme in enumerate(themes)]
    assert np.mean(agreeing) >= 0.9


def test_a_passage_finds_its_book_in_any_script(shelves, sample):
    passage = "\n".join(sample["ja"][11].text.split("\n\n")[2:4])
    readings = [token.reading for token in analyse(passage, "ja")]
    hiragana = "".join(readings)
    for form in passage, hiragana, hiragana.translate(KATAKANA), " ".join(readings), "\u3000".join(readings):
        assert best(shelves["ja"], form, 1) == [11]


def test_three_spellings_of_cat_are_one_word(shelves):
    found = [best(shelves["ja"], word) for word in ("ねこ", "ネコ", "猫", "ﾈｺ")]
    assert found == [found[0]] * 4
    assert set(found[0][:3]) == {9, 10, 11}


def test_runs_are_counted_as_a_plain_scan_counts_them():
    tokens = analyse("ねこねこ、こねこ。ねこのこ", "ja")
    runs = count_runs(Script.of(tokens, "ja"), "ja")
    sound = "".join(token.reading for token in tokens)
    for kind, length in enumerate((2, 3, 4)):
        scanned = [sound[start : start + length] for start in range(len(sound) - length + 1)]
        assert sorted(runs.counts[kind_of(runs.keys) == kind]) == sorted(map(scanned.count, set(scanned)))
    assert runs.counts[kind_of(runs.keys) == SPELLING].sum() == len(tokens)


def test_the_inverted_index_equals_a_dense_product(shelves):
    index = shelves["ja"].words
    asked = query.of_book(shelves["ja"], 3).words
    expected = dense(asked, len(index.rarity)) @ index.postings.toarray()
    assert dot(index.postings, asked) == pytest.approx(expected, abs=1e-6)


def test_a_pruned_index_built_in_blocks_still_finds_passages(shelves, sample, monkeypatch):
    monkeypatch.setattr(indexing, "_POSTINGS", 1)
    monkeypatch.setattr(indexing, "_BLOCK", 1000)
    pruned = shelve(sample["ja"])
    assert pruned.sounds.postings.nnz < shelves["ja"].sounds.postings.nnz * 0.7
    assert np.array_equal(pruned.sounds.rarity, shelves["ja"].sounds.rarity)
    assert best(pruned, sample["ja"][26].text[:70], 1) == [26]


def test_another_edition_is_neither_offered_nor_listed_twice(sample):
    first = sample["ja"][2]
    reprint = replace(first, title="クマノ コ", text=first.text.translate(KATAKANA), authors=("別人",))
    shelf = shelve([*sample["ja"], reprint])
    assert 42 not in best(shelf, 2, 50)
    assert len({2, 42} & set(best(shelf, 0, 50))) == 1
    assert not {2, 42} & set(best(shelf, 0, 50, read=(2,)))
    assert not {2, 42} & set(best(shelf, first.text, 50))


def test_editions_equal_those_of_comparing_every_pair(sample):
    shortened = [replace(work, text=work.text[: len(work.text) * 2 // 3]) for work in sample["en"][::2]]
    works = numbered([*sample["en"], *shortened])
    shelf, books = shelve(works), list(map(book_of, works))
    cosines = (shelf.words.signatures @ shelf.words.signatures.T).toarray()
    exact = {
        (a, b)
        for a, b in np.ndindex(cosines.shape)
        if a != b and editions.is_same_tale(books[a], books[b], cosines[a, b])
    }
    assert len(exact) == 2 * len(shortened)
    assert set(zip(*shelf.editions.nonzero(), strict=True)) == exact


def test_one_author_does_not_fill_the_list_unless_asked_for_or_alone(sample):
    works = [
        replace(work, authors=("多作",), publisher="") if row < 7 else work
        for row, work in enumerate(sample["ja"])
    ]
    shelf = shelve(works)
    assert sum(row < 7 for row in best(shelf, 0)) == 2
    assert set(best(shelf, 0, 10, focus=Facet.MAKERS)) == set(range(1, 7))
    assert len(best(shelve(works[:7]), 0)) == 5


def test_a_picture_book_finds_picture_books_first(sample):
    pictures = {0, 15, 21, 27}
    works = [replace(w, category="絵本" if row in pictures else "童話") for row, w in enumerate(sample["ja"])]
    shelf = shelve(works)
    assert set(best(shelf, 0, 3)) == pictures - {0}
    assert len(set(best(shelf, 1)) & pictures) <= 1
    assert shelf.ages[~shelf.is_picture_book].min() == 3 > shelf.ages[15]
    assert set(best(shelf, 1, picture_books_only=True)) == pictures


def test_a_text_told_like_a_picture_book_finds_them_after_its_best_match(sample):
    asked, *others = sample["ja"]
    shelf = shelve(others)
    told_alike = np.argsort(shelf.styles.books @ query.of_text(shelf, asked.text, "ja").style)[-5:]
    first = best(shelf, asked.text, 1)
    pictures = np.isin(range(len(others)), np.setdiff1d(told_alike, first))
    found = best(replace(shelf, is_picture_book=pictures), asked.text)
    assert found[:1] == first
    assert pictures[found[1:]].all()


def test_each_focus_changes_the_order(shelves):
    assert len({tuple(best(shelves["ja"], 7, 10, focus=focus)) for focus in (None, *Facet)}) == 5


def test_reasons_are_words_that_both_books_use(shelves, sample):
    shelf = shelves["en"]
    for row, likeness in zip([1, 2], explain(shelf, query.of_book(shelf, 0), [1, 2]), strict=True):
        lemmas = [{token.lemma for token in analyse(sample["en"][one].text, "en")} for one in (0, row)]
        assert likeness.words
        assert set(likeness.words) <= lemmas[0] & lemmas[1]
        assert "bedtime" in likeness.themes


def test_age_and_minutes_grow_with_the_text_and_the_catalogue_outranks_them(sample):
    work = sample["en"][3]
    page = work.text + "\n"
    copies = 3 * LONGEST_READ // len(page)
    shelf = shelve([sample["en"][2], work, replace(work, text=page * copies), replace(work, age=0)])
    assert shelf.minutes[1] == pytest.approx(len(work.text.split()) / 130, rel=0.05)
    assert shelf.minutes[2] == pytest.approx(shelf.minutes[1] * copies, rel=0.05)
    assert shelf.ages[3] == 0 < shelf.ages[1] < shelf.ages[2]
    assert shelf.ages[0] < shelf.ages[1]


@pytest.mark.parametrize("texts", [["あ"], ["。", "!"], ["ねこ", "いぬ", ""]])
def test_a_tiny_shelf_can_be_built_and_searched(sample, texts):
    shelf = shelve(
        [replace(sample["ja"][0], title="", text=text, authors=(), publisher="") for text in texts]
    )
    assert 0 not in best(shelf, 0)
    assert best(shelf, "でんしゃ") == []
    assert len(best(shelf, sample["ja"][21].text)) <= len(texts)


def test_respelling_keeps_the_sounds_and_leaves_other_words_alone():
    assert kana.legible("もりの おつきさま") == "森の お月さま"
    assert kana.legible("こもりの はなし、はなを") == "こもりの はなし、はなを"
    assert kana.legible("ホットケーキ") == "ホットケーキ"
