"""Texts written in kana, as picture books are."""

import re

from engines.text.script import fold_kana, normalise

_KATAKANA, _HIRAGANA = re.compile("[ァ-ヶ]"), re.compile("[ぁ-ん]")
_KANA, _KANJI = re.compile("[ぁ-ヶ]"), re.compile("[㐀-鿿]")
_SPACE_IN_KANA = re.compile(r"[ぁ-ヿ][ \u3000][ぁ-ヿ]")
_FEW = 0.03
# Words that fill picture books, and that the analyser misreads in kana.
_RESPELT = {
    "おつきさま": "お月さま",
    "おつきさん": "お月さん",
    "おひさま": "お日さま",
    "おほしさま": "お星さま",
}
_SPACED_NOUNS = {
    "もり": "森", "はな": "花", "き": "木", "はっぱ": "葉っぱ", "さかな": "魚", "しま": "島",
    "なみ": "波", "かぜ": "風", "あめ": "雨", "ゆき": "雪", "かさ": "傘", "つき": "月",
    "よる": "夜", "はる": "春", "なつ": "夏", "むね": "胸",
}  # fmt: skip
_MISREAD = re.compile(
    f"{'|'.join(_RESPELT)}|(?<![^\\s、。「])(?:{'|'.join(_SPACED_NOUNS)})(?=[がをにはのでともへ][ 、])"
)
_KATAKANA_TEXT = 12  # fewer letters than this may be one loanword or name


def legible(text: str) -> str:
    """The same sounds, spelt so that the analyser reads them well. It takes a text in katakana for names."""
    text = normalise(text)
    is_katakana = len(_KATAKANA.findall(text)) > max(3 * len(_HIRAGANA.findall(text)), _KATAKANA_TEXT)
    return _MISREAD.sub(_in_kanji, fold_kana(text) if is_katakana else text)


def _in_kanji(word: re.Match[str]) -> str:
    return _RESPELT.get(word[0]) or _SPACED_NOUNS[word[0]]


def is_in_kana(text: str) -> bool:
    return len(_KANJI.findall(text)) < _FEW * len(_KANA.findall(text))


def is_spaced(text: str) -> bool:
    return len(_SPACE_IN_KANA.findall(text)) > _FEW * len(text)
