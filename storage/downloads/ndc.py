"""Classes of the Nippon Decimal Classification as tags, in the short words that a reader would search by."""

import re

_FORMS = {"1": "詩歌", "2": "戯曲", "3": "小説", "4": "随筆", "5": "紀行", "6": "ルポルタージュ", "7": "箴言"}
# The longest listed start of a class names it. Japanese literature (91x) is most of Aozora, so it is no tag.
_SUBJECTS = """
    0 総記 01 図書館 02 書誌 04 論集 07 ジャーナリズム 08 全集
    1 哲学 12 東洋思想 121 日本思想 13 西洋哲学 14 心理学 147 心霊 15 倫理
    16 宗教 17 神道 18 仏教 19 キリスト教
    2 歴史 21 日本史 22 アジア史 23 ヨーロッパ史 28 伝記 29 地理
    3 社会 309 社会思想 31 政治 32 法律 33 経済 366 労働 367 家族 37 教育 38 民俗 388 伝説 39 軍事
    4 科学 41 数学 42 物理学 43 化学 44 天文学 45 地学 451 気象 46 生物学 47 植物 48 動物 49 医学
    5 技術 52 建築 59 暮らし 596 料理 6 産業 61 農業 62 園芸 66 水産 68 交通
    7 芸術 71 彫刻 72 絵画 728 書道 74 写真 75 工芸 76 音楽 77 演劇 778 映画 779 演芸 78 スポーツ 786 登山
    787 釣り 79 娯楽 791 茶道 796 将棋 8 言語 81 日本語
    90 文学論 910 文学論 92 中国文学 929 東洋文学 93 英米文学 94 ドイツ文学 949 北欧・オランダ文学
    95 フランス文学 96 スペイン文学 97 イタリア文学 98 ロシア・スラブ文学 99 諸国の文学
""".split()
_NAMES = dict(zip(_SUBJECTS[::2], _SUBJECTS[1::2], strict=True))


def classes_in(cell: str) -> list[str]:
    """`NDC 913 K933` has two classes; K marks a children's book."""
    return re.findall(r"K?\d{3}", cell)


def tags_for(classes: list[str]) -> list[str]:
    tags = []
    for marked in classes:
        number = marked.removeprefix("K")
        tags.append(next((_NAMES[number[:size]] for size in (3, 2, 1) if number[:size] in _NAMES), ""))
        if "91" <= number[:2] <= "98":
            tags.append(_FORMS.get(number[2], ""))
        if marked != number:
            tags.append("児童書")
    return list(dict.fromkeys(filter(None, tags)))
