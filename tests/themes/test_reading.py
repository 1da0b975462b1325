import pytest

from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import load_encoder
from engines.text.analyser import analyse
from engines.themes import clear_themes, embed_themes, score_themes


def lemmas(text, lang):
    return [token.lemma for token in analyse(text, lang) if token.is_content]


@pytest.fixture(scope="module")
def read():
    encoder = load_encoder(DEFAULT_ENCODER, download=True)
    vectors = embed_themes(encoder.encode)

    def themes_of(text, lang):
        scores = score_themes(lemmas(text, lang), lang, encoder.encode([text])[0], vectors)
        return [theme.id for theme in clear_themes(scores)]

    return themes_of


def test_words_alone_name_a_text():
    assert clear_themes(score_themes(lemmas("傘に雨が降る", "ja"), "ja"))[0].id == "rain"
    assert clear_themes(score_themes(["carburettor"], "en")) == []


def test_the_encoder_names_a_text_that_lacks_the_themes_words(read):
    assert "heartbreak" in read("She dumped me and it is all over between us", "en")
    assert "weariness" in read("もうくたくたで動けない", "ja")


def test_a_text_about_none_of_them_gets_no_name(read):
    assert read("The invoice is attached for your review", "en") == []
