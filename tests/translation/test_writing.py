import pytest

from engines.translation.writing import (
    LONGEST_CLAUSE,
    capitalised,
    clauses,
    document_sentences,
    read_words,
    split_sentences,
    write_words,
)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", 'He said, "I don\'t know" (twice), and paid $19.99!'),
        ("en", "Mina's well-known C++ book is 50% off at https://a.example/x?y=1."),
        ("de", "Sie sagte: „Das WH-1000 kommt um 10:30.“"),
        ("ja", "「Harry Potter」を3.5回読みましたか？"),
    ],
)
def test_words_are_written_back_as_they_were_read(lang, text):
    assert write_words([word.surface for word in read_words(text, lang)], lang) == text


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Lee paid 3.5 euros.", "Really?!", "Yes."],
        ["Sie kam am 3. Mai z. B. nach Hause.", "Gut."],
        ['He said "Go."', "She went."],
        ["I am 25.", "She is older."],
        ["「行こう。」と言った。", "本当?", "はい。"],
    ],
)
def test_sentence_ends(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_document_may_wrap_its_lines():
    text = "A Title\nThe keeper of the lighthouse had lived for years with\nMina. He was\nold.\n\nThe End"
    expected = [
        "A Title",
        "The keeper of the lighthouse had lived for years with Mina.",
        "He was old.",
        "The End",
    ]
    assert document_sentences(text, "en") == expected


def test_a_long_sentence_is_cut_at_a_comma_and_loses_nothing():
    words = read_words("red " * 25 + ", " + "blue " * 100, "en")
    parts = clauses(words)
    assert parts[0][-1].surface == ","
    assert max(map(len, parts)) <= LONGEST_CLAUSE
    assert [word for part in parts for word in part] == words


def test_capitals_spare_names_and_addresses():
    texts = ['"über alles"', "it's good.", "iPhone is good", "https://a.example is good"]
    assert list(map(capitalised, texts)) == ['"Über alles"', "It's good.", *texts[2:]]
