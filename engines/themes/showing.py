"""Which words are worth showing as evidence, and how to spell them."""

import re
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engines.text.tokens import Corpus, Pos
from engines.text.wordlists import PRONOUNS

# Words that any song may have, whatever it is about.
_VAGUE = PRONOUNS["en"].union(
    """
    分 先 気 頃 度 外 只 唯 常 式 台 残 以前 人 今 自分 自ら 自身 身 日 世 前 後 下 間 今日 全て 皆 人々
    二人 姿 年 昭和 大正 明治 来 何時 本当 辺り 側 向こう 底 奥 共 一杯 名 面 辺 今度 毎 許 末 由 故 通り
    時々 一番 沢山 真ん中 右 左 隅 無し 用 合わせ 心地 遠く 近く 方々 最後 始め 次 別 他 全部 半分 程度 同士
    以上 一緒 大抵 実際 結局 感じ
    back plenty lot bit er day man time way place side part end round till half three four five six ten
    hundred thousand first none set put turn look long form while alas aye need mean sort course matter fact
    rather please self nought else tho twere twill ti fore mid neath yon yonder whate'er thro gan ooh whoa
    woah gonna wanna gotta cause hey huh nah uh maybe kinda
    """.split()
)
_CUT_VERB = re.compile("[ぁ-ゟ]+[かだ]つ")  # なかつ, from old spelling's なかつた
_STEM, _ENDING = re.compile("[一-鿿]{2}"), re.compile("[一-鿿]")
_TOKENS_READ = 1_000_000
_LEAST_USES = 2
_NEARLY_ALWAYS = 0.9


def says_something(lemma: str) -> bool:
    return lemma not in _VAGUE and not _CUT_VERB.fullmatch(lemma)


def whole_spellings(corpus: Corpus, mapping: NDArray[np.int32], n_words: int) -> list[str]:
    """`Corpus.spellings`, with a noun's ending put back where the texts hardly use it without one.

    UniDic cuts 放課後 and 水平線 into 放課 and 水平, which nobody would write.
    """
    spellings, types = corpus.spellings(mapping, n_words), corpus.types
    is_stem = np.array([t.pos is Pos.NOUN and bool(_STEM.fullmatch(t.surface)) for t in types], bool)
    is_ending = np.array(
        [bool(_ENDING.fullmatch(t.surface)) and (t.pos is Pos.NOUN or "接尾辞" in t.detail) for t in types],
        bool,
    )
    ids = corpus.ids[:_TOKENS_READ]
    words = mapping[ids]
    uses = np.bincount(words[words >= 0], minlength=n_words)
    places = np.flatnonzero(is_stem[ids[:-1]] & is_ending[ids[1:]] & (words[:-1] >= 0))
    joined = Counter(
        (word, types[ending].surface)
        for word, ending in zip(words[places].tolist(), ids[places + 1].tolist(), strict=True)
    )
    for (word, ending), count in joined.items():
        if count >= max(_LEAST_USES, _NEARLY_ALWAYS * uses[word]):
            spellings[word] += ending
    return spellings
