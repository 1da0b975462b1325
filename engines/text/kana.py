"""Japanese written in kana or in old characters, respelt so that the analyser reads it well."""

import re

from engines.text.folding import modern_kanji
from engines.text.script import fold_kana, has_japanese, normalise

_KATAKANA, _HIRAGANA = re.compile("[ァ-ヶ]"), re.compile("[ぁ-ん]")
_KANA, _KANJI = re.compile("[ぁ-ヶ]"), re.compile("[㐀-鿿]")
_FEW = 0.03  # of a text's kana
_KATAKANA_TEXT = 12  # fewer letters than this may be one loanword or name


def _pairs(listed: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in listed.split())


# Words that fill picture books, and that the analyser cuts wrongly in kana. These are safe anywhere.
_LONG_WORDS = _pairs("""
    おつきさま=お月さま おつきさん=お月さん おひさま=お日さま おほしさま=お星さま おばけ=お化け
    おうさま=王さま おひめさま=お姫さま かみさま=神さま おふろ=お風呂 たんじょうび=誕生日 ともだち=友達
    きょうりゅう=恐竜 でんしゃ=電車 じどうしゃ=自動車 ひこうき=飛行機 ようちえん=幼稚園 ほいくえん=保育園
    どうぶつ=動物 のりもの=乗り物 たべもの=食べ物 くだもの=果物 むかしばなし=昔話 おはなし=お話 えほん=絵本
    こいのぼり=鯉のぼり ゆきだるま=雪だるま かいじゅう=怪獣 まほう=魔法 ぼうけん=冒険 はっぱ=葉っぱ
    なかなおり=仲直り おとうと=弟 いもうと=妹 かたつむり=カタツムリ おおかみ=狼 ゆうれい=幽霊
""")
# These are also verbs or parts of longer words, so they count only where a noun stands.
NOUNS = _pairs("""
    もり=森 はな=花 き=木 さかな=魚 しま=島 なみ=波 かぜ=風 あめ=雨 ゆき=雪 かさ=傘 つき=月 ほし=星 そら=空
    くも=雲 にじ=虹 うみ=海 かわ=川 やま=山 いけ=池 よる=夜 あさ=朝 はる=春 なつ=夏 あき=秋 ふゆ=冬 むね=胸
    くま=熊 さる=猿 ぞう=象 かめ=亀 かえる=蛙 わに=鰐 とら=虎 しか=鹿 うし=牛 うま=馬 ぶた=豚 やぎ=山羊
    とり=鳥 はと=鳩 つる=鶴 はち=蜂 あり=蟻 むし=虫 かに=蟹 りす=栗鼠 かば=河馬 きりん=麒麟 ちょう=蝶 おに=鬼
    いえ=家 ふね=船 くるま=車 ゆめ=夢 たね=種 まめ=豆 くり=栗 もも=桃 かず=数 いろ=色 こい=恋
    まじょ=魔女 いぬ=犬 ねこ=猫 うさぎ=兎 きつね=狐 たぬき=狸 ねずみ=鼠 ひつじ=羊 ひばり=雲雀 からす=烏
    すずめ=雀 つばめ=燕 うぐいす=鶯 ふくろう=梟 かもめ=鴎 あひる=家鴨 ほたる=蛍 とんぼ=蜻蛉 へび=蛇
    くじら=鯨 もぐら=土竜 さくら=桜 すみれ=菫 ばら=薔薇 どんぐり=団栗
""")
_AFTER_A_NOUN = (
    "さん|くん|ちゃん|たち|[がをにはのでともへや](?![ぁ-ゖ])"
    "|[がをの](?<!ありが)(?<!きの)(?<!きが)(?=[ぁ-ゖ]{2})"  # not ありがとう, きのうは or きがつく
)
_MISREAD = re.compile(
    f"{'|'.join(_LONG_WORDS)}"
    f"|(?<![^\\s、。「])(?:{'|'.join(NOUNS)})(?={_AFTER_A_NOUN})"
    f"|\\A(?:{'|'.join(NOUNS)})\\Z"
)


def respell(text: str) -> str:
    """The same sounds on the same lines. The analyser would take a whole text in katakana for names."""
    if not has_japanese(text):
        return text
    text = modern_kanji(normalise(text))
    if len(_KATAKANA.findall(text)) > max(3 * len(_HIRAGANA.findall(text)), _KATAKANA_TEXT):
        text = fold_kana(text)
    return _MISREAD.sub(lambda word: _LONG_WORDS.get(word[0]) or NOUNS[word[0]], text)


def is_in_kana(text: str) -> bool:
    return len(_KANJI.findall(text)) < _FEW * len(_KANA.findall(text))
