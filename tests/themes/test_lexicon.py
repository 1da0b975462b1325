import pytest

from engines.text.analyser import analyse
from engines.themes.lexicon import BY_ID, THEMES, find_theme


def test_every_theme_has_enough_distinct_words_in_both_languages():
    assert len(THEMES) >= 190
    for theme in THEMES:
        for lang in ("ja", "en"):
            assert 8 <= len(set(theme.words[lang])) == len(theme.words[lang]) <= 25, theme.id


@pytest.mark.parametrize("lang", ["ja", "en"])
def test_words_are_the_analysers_lemmas(lang):
    strays = [
        (theme.id, spelling)
        for theme in THEMES
        for word, spelling in zip(theme.words[lang], theme.spellings[lang], strict=True)
        if word not in [token.lemma for token in analyse(spelling, lang)]
    ]
    assert strays == []


def test_every_name_leads_to_its_own_theme():
    strays = [
        (theme.id, name)
        for theme in THEMES
        for lang, shown in theme.names.items()
        for name in (shown, *theme.other_names[lang])
        if find_theme(name) is not theme
    ]
    assert strays == []


@pytest.mark.parametrize(
    ("text", "theme"),
    [
        ("青春", "youth"),
        (" ＹＯＵＴＨ ", "youth"),
        ("ｾｲｼｭﾝ", "youth"),
        ("Break ups", "heartbreak"),
        ("the ocean", "sea"),
        ("cat", "cats"),
        ("ネコ", "cats"),
        ("umbrellas", "rain"),
        ("傘", "rain"),
        ("wolves", "animals"),
        ("foxes", "animals"),
    ],
)
def test_a_theme_is_found_however_it_is_written(text, theme):
    assert find_theme(text).id == theme


@pytest.mark.parametrize("text", ["", "s", "???", "the", "carburettor", "量子力学"])
def test_other_text_finds_nothing(text):
    assert find_theme(text) is None


def test_opposites_are_other_moods():
    opposites = [BY_ID[other] for theme in THEMES for other in theme.opposites]
    assert opposites and {theme.kind for theme in opposites} == {"mood"}
