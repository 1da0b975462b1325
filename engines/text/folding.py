"""Keys under which the many ways of typing one name are equal."""

import functools
import re
import unicodedata

from engines.text.script import fold_kana, normalise

# Each old or variant form is followed by today's.
_VARIANTS = (
    "亞亜惡悪壓圧圍囲醫医爲為壹壱隱隠榮栄營営衞衛驛駅圓円鹽塩緣縁艷艶應応歐欧奧奥橫横溫温穩穏假仮價価畫画會会繪絵壞壊"
    "懷懐覺覚學学嶽岳樂楽渴渇卷巻陷陥勸勧寬寛關関歡歓觀観顏顔氣気歸帰龜亀僞偽戲戯犧犠舊旧據拠擧挙虛虚峽峡狹狭鄕郷曉暁"
    "區区驅駆勳勲薰薫徑径惠恵溪渓經経繼継莖茎螢蛍輕軽鷄鶏藝芸擊撃缺欠儉倹劍剣圈圏檢検權権獻献縣県險険顯顕驗験嚴厳效効"
    "廣広恆恒鑛鉱號号國国黑黒濟済碎砕齋斎齊斉劑剤櫻桜雜雑參参慘惨棧桟蠶蚕贊賛殘残絲糸齒歯兒児辭辞濕湿實実舍舎寫写釋釈"
    "壽寿收収從従澁渋獸獣縱縦肅粛處処緖緒敍叙將将稱称涉渉燒焼證証乘乗剩剰壤壌孃嬢條条淨浄狀状疊畳讓譲釀醸觸触寢寝愼慎"
    "眞真盡尽圖図粹粋醉酔穗穂隨随數数樞枢瀨瀬聲声靜静攝摂竊窃專専戰戦淺浅潛潜纖繊錢銭禪禅曾曽雙双壯壮搜捜插挿巢巣爭争"
    "總総莊荘裝装騷騒增増藏蔵臟臓屬属續続墮堕體体對対帶帯滯滞臺台瀧滝擇択澤沢單単擔担膽胆團団彈弾斷断癡痴遲遅晝昼蟲虫"
    "鑄鋳廳庁聽聴鎭鎮遞逓鐵鉄轉転點点傳伝黨党盜盗燈灯當当鬪闘德徳獨独讀読屆届繩縄貳弐惱悩腦脳廢廃拜拝賣売麥麦發発髮髪"
    "拔抜晚晩蠻蛮祕秘濱浜甁瓶拂払佛仏竝並變変邊辺邉辺辨弁瓣弁辯弁舖舗步歩寶宝豐豊沒没飜翻每毎萬万滿満默黙彌弥藥薬譯訳"
    "豫予餘余與与譽誉搖揺樣様謠謡來来賴頼亂乱覽覧龍竜兩両獵猟綠緑淚涙壘塁禮礼勵励靈霊齡齢曆暦歷歴戀恋鍊錬爐炉勞労樓楼"
    "錄録灣湾髙高﨑崎嵜崎嶋島嶌島冨富鷗鴎獏貘桒桑籔藪薮藪檜桧淵渕槇槙堯尭遙遥聰聡巖巌彥彦靑青淸清鄰隣𠮷吉噓嘘蟬蝉"
)
_SMALL_AND_OLD_KANA = "ぁあぃいぅうぇえぉおっつゃやゅゆょよゎわゖけゕかゐいゑえぢじづず"
_PAIRS = _VARIANTS + _SMALL_AND_OLD_KANA
_MODERN = str.maketrans(_PAIRS[::2], _PAIRS[1::2])
_MODERN_KANJI = str.maketrans(_VARIANTS[::2], _VARIANTS[1::2])
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_A_LETTER = re.compile(r"[\W_]+")

_KUNREI = {"shi": "si", "sh": "sy", "tch": "ty", "chi": "ti", "ch": "ty", "tsu": "tu", "fu": "hu"}
_KUNREI |= {"ji": "zi", "j": "zy", "di": "zi", "du": "zu", "mb": "nb", "mp": "np", "l": "r", "wo": "o"}
# The particles は and へ are romanised either way.
_KUNREI |= {"ha": "wa", "he": "e"}
_SPELLING = re.compile("|".join(sorted(_KUNREI, key=len, reverse=True)))
_LENGTHENING = re.compile(r"(?<=o)(?:u|h(?![aiueoy]))|(?<=(.))\1")


def fold(text: str) -> str:
    """One width, case, kana and kanji form, without accents."""
    lowered = normalise(text).lower()
    if not lowered.isascii():
        lowered = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", lowered)))
    return fold_kana(lowered).translate(_MODERN)


def modern_kanji(text: str) -> str:
    """Old and variant kanji as today's, and nothing else changed."""
    return text.translate(_MODERN_KANJI)


def letters(folded: str) -> str:
    return _NOT_A_LETTER.sub("", folded)


def name_key(name: str) -> str:
    """Spaces and punctuation count only in a name that has nothing else."""
    folded = fold(name)
    return letters(folded) or "".join(folded.split())


@functools.lru_cache(maxsize=4096)
def sound_key(name: str) -> str:
    """The same for kana and for any romanisation of it, long vowels or not; empty for other scripts."""
    if not name.isascii():
        import jaconv

        name = jaconv.kana2alphabet(letters(fold_kana(normalise(name))).replace("ー", ""))
    key = name_key(name)
    return _LENGTHENING.sub("", _SPELLING.sub(lambda found: _KUNREI[found[0]], key)) if key.isascii() else ""
