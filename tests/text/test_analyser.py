from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.text.analyser import analyse, analyse_corpus
from engines.text.script import detect_language, sample_across, split_stanzas
from engines.text.tokens import Pos

PIECES = [
    *"猫が走る海を見た。、 　\n\n\t\0\",ｶﾞ彁😀1a'",
    "東京",
    "帰った",
    "ねこ",
    "The cats ",
    "o'er ",
    "\r\n",
]
texts = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=6)


def words(text, lang="ja"):
    return [token for token in analyse(text, lang) if token.pos is not Pos.BREAK]


@pytest.mark.parametrize("lang", ["ja", "en"])
@settings(derandomize=True, max_examples=80, deadline=None)
@given(texts)
def test_a_corpus_holds_what_plain_analysis_gives(lang, texts):
    corpus = analyse_corpus(texts, lang)
    assert [corpus.tokens(i) for i in range(len(corpus))] == [analyse(text, lang) for text in texts]
    lines, first = corpus.by_line()
    assert list(first[1:] - first[:-1]) == [text.count("\n") + 1 for text in texts]
    assert len(lines) == first[-1]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(texts, st.integers(1, 2))
def test_counts_match_counting_by_hand(texts, min_documents):
    corpus = analyse_corpus(texts, "ja")
    vocabulary, mapping = corpus.vocabulary(lambda t: t.lemma if t.is_content else None, min_documents)
    counted = [Counter(t.lemma for t in analyse(text, "ja") if t.is_content) for text in texts]
    documents = Counter(word for counts in counted for word in counts)
    assert vocabulary == sorted(word for word in documents if documents[word] >= min_documents)
    expected = [[counts[word] for word in vocabulary] for counts in counted]
    assert corpus.counts(mapping, len(vocabulary)).toarray().tolist() == expected


def test_words_are_shown_as_people_spell_them():
    tokens = words("私は家に帰る。東京のコンピュータ")
    assert {"私", "帰る", "東京", "コンピュータ"} <= {token.base for token in tokens}
    assert not any("-" in token.lemma for token in tokens)


def test_nul_and_wide_spaces_lose_nothing_and_add_nothing():
    assert [token.surface for token in words("猫と\0犬　彁 cat")] == ["猫", "と", "犬", "彁", "cat"]
    assert [token.lemma for token in words("彁 cat")] == ["彁", "cat"]


def test_a_very_long_line_is_analysed_whole():
    text = "猫が走る。" * 3000 + "あ" * 2500
    assert "".join(token.surface for token in words(text)) == text


def test_threads_get_what_a_serial_run_gets():
    sentences = [f"{number}匹の猫が美しい海を見た" for number in range(1000)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(words, sentences)) == list(map(words, sentences))


def test_english_content_words_are_lemmatised():
    tokens = words("The children's cats didn't run o'er bright hills", "en")
    assert [t.lemma for t in tokens if t.is_content] == ["child", "cat", "run", "bright", "hill"]


@pytest.mark.parametrize(
    ("text", "lang"),
    [("雨", "ja"), ("Baby, 君が好きだよ", "ja"), ("Der Akku ist leer", "de"), ("It is called 猫", "en")],
)
def test_language_is_detected(text, lang):
    assert detect_language(text) == lang


def test_stanzas_split_at_blank_lines_of_any_kind():
    assert split_stanzas("\na\r\nb\r\n　\r\n\nc\n") == [["a", "b"], ["c"]]


def test_a_sample_reaches_both_ends():
    sample = sample_across("a" * 50_000 + "z" * 50_000, 2000)
    assert sample.count("a") == sample.count("z") == 1000
