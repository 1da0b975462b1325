import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines.storylines.stanzas import Stanzas, as_sung, read_lyrics
from engines.text.analyser import analyse_corpus
from engines.text.script import split_stanzas

texts = st.lists(st.sampled_from(["rain", "sea wind", "", " ", "\u3000"]), max_size=12).map("\n".join)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(texts, min_size=1, max_size=4))
def test_cutting_arrays_agrees_with_cutting_text(songs):
    stanzas = Stanzas.of_songs(analyse_corpus(songs, "en"), cut_unbroken=False)
    expected = [split_stanzas(song) for song in songs]
    assert stanzas.lengths.tolist() == list(map(len, expected))
    words = [
        [t.surface for t in stanzas.corpus.tokens(row) if t.surface != "\n"]
        for row in range(len(stanzas.corpus))
    ]
    assert words == [" ".join(lines).split() for song in expected for lines in song]
    assert [read_lyrics(song, "en", cut_unbroken=False).lines for song in songs] == expected


@pytest.mark.parametrize(("lines", "sizes"), [(4, [4]), (5, [5]), (6, [4, 2]), (9, [4, 5]), (12, [4, 4, 4])])
def test_unbroken_lyrics_are_cut_into_verses(lines, sizes):
    lyrics = read_lyrics("\n".join(["雨が降る"] * lines), "ja")
    assert (list(map(len, lyrics.lines)), lyrics.cut) == (sizes, len(sizes) > 1)


def test_a_gap_is_a_stanza_at_any_width_with_or_without_blank_lines():
    lyrics = read_lyrics("雨が降る\n？？？\n本当に???\n\u200b\n ??? ", "ja")
    assert lyrics.lines == [["雨が降る"], ["？？？"], ["本当に???"], ["???"]]
    assert (lyrics.gaps, lyrics.cut) == ([1, 3], False)


def test_a_draft_may_have_labels_and_slashes():
    draft = as_sung("[Verse 1]\nrain / sea\nChorus:\nthe bridge\n【サビ】\n雨／海")
    assert read_lyrics(draft, "en").lines == [["rain", "sea"], ["the bridge"], ["雨", "海"]]
