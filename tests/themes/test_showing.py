from engines.text.analyser import analyse_corpus
from engines.themes.showing import whole_spellings


def test_a_noun_gets_back_the_ending_that_it_nearly_always_has():
    corpus = analyse_corpus(["放課後の水平線", "放課後は自転車で", "水平線と自転車", "地球の自転"], "ja")
    words, mapping = corpus.vocabulary(lambda token: token.lemma if token.is_content else None)
    spelt = dict(zip(words, whole_spellings(corpus, mapping, len(words)), strict=True))
    assert [spelt[word] for word in ("放課", "水平", "自転", "地球")] == ["放課後", "水平線", "自転", "地球"]
