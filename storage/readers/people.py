"""People as catalogues credit them: inverted, dated, with their roles, or featured on a song."""

import re
from collections.abc import Iterator

from storage.readers.values import JAPANESE, BadValue, as_list, distinct, line_of, text_of

_LONGEST_CELL = 5000
_JAPANESE_ROLES = {
    "authors": "作 著 文 さく ぶん 原作 原案 再話 詩 詞 曲 案 構成 解説 編 編著 共著 著者 作者 監修 脚本",
    "illustrators": "絵 え 画 イラスト 写真 しゃしん 挿絵 さし絵 作画",
    "translators": "訳 やく 翻訳 共訳 訳者",
}
_ROLES = {word: role for role, words in _JAPANESE_ROLES.items() for word in words.split()}
_WORD = "|".join(sorted(_ROLES, key=len, reverse=True))
_JAPANESE_ROLE = rf"(?:{_WORD})(?:[・･と]?(?:{_WORD})){{0,2}}"
# 耕作 and 文 are given names too, so a role needs a mark before it.
_ROLE_AFTER = re.compile(
    rf"(?:[／/∥‖]{{1,2}} ?|[\[［(（【〔・\s])({_JAPANESE_ROLE})[\]］)）】〕]?(?![^\s,、，;；／/・])"
)
_ROLE_BEFORE = re.compile(rf"(?<![^\s,、，;；])({_JAPANESE_ROLE})(?:[:：／/・]\s?|(?<=[・･][絵え])\s)")
# With no mark, it must be a word that ends no name, or 作 or 文 with 絵 or 訳 after the next name.
_JOINED_ROLE = re.compile(
    r"(?<=[ぁ-ー㐀-鿿]{3})(?=(?:(?<![編共翻])(?:[編共]?著|[共翻]?訳)|再話|(?:作|文|さく|ぶん)・(?:絵|え))(?![^\s,、;；])"
    r"|[作文][\s;；]{1,3}[^\s;；]{3,20}[絵画訳](?![^\s,、;；]))"
)
_JOINED_ILLUSTRATOR = re.compile(r"(／[作文][\s;；]{1,3}[^\s;；／]{3,20})(?=[絵画](?![^\s,、;；]))")
_ENGLISH_ROLE = re.compile(
    r"(?:^|(?<=\s))(?:(?:written and )?(?:(?:written|retold|words|story|text|edited)|"
    r"(?P<drawn>illustrated|illustrations|pictures|illus\.)|(?P<put>translated)) )?by "
    r"|(?:[,(\[] ?|(?<=\d-)\s)(?:(?:goodreads )?authors?|editor|eds?\.|(?P<drew>illustrator|illus\.|ill\.)|"
    r"(?P<did>translator|trans\.|tr\.))"
    r"(?![^\W_])[)\].]?",
    re.IGNORECASE,
)
_DATES = re.compile(
    r"(?:[,，(（] ?| (?=\d{4}-))(?:(?:b\.|d\.|ca\.|fl\.|born|died|approximately) ?)?"
    r"(?:\d{3,4}\?? ?[-–~〜－] ?(?:\d{2,4}\??)?|-\d{4}|\d{4}(?!\d))[)）.]?"
)
_ANCIENT = re.compile(r"\d\?? (?:B\.?C|A\.?D)")
_FULLER_FORM = re.compile(r"(?<=[.a-z]) \([^()]*\)")  # Wells, H. G. (Herbert George)
_BETWEEN_PEOPLE = re.compile(
    r"[、;；|\n／＆]| [&/] | (?:and|with) |(?<=[a-z])/(?=[A-Z])"
    # Between katakana, a dot is part of one name.
    r"|(?<=[ぁ-ゖ㐀-鿿]{3})[/・](?=[ぁ-ゖ㐀-鿿]{3})"
)
_FULL_STOP = re.compile(r"(?<=[a-z]{4})\.$")
_AND_OTHERS = re.compile(r" \[?(?:et al\.?|ほか|他)\]?(?![^\W著編訳作文])")
_AFTER_NAME = re.compile(r"(?:jr|sr)\.?|ii|iii|iv|ph\.? ?d\.?|m\.d\.|inc\.?|ltd\.?", re.IGNORECASE)
_BEFORE_NAME = re.compile(
    r"(?:mrs?|ms|dr|rev|sir|dame|lady|lord|saint|baron(?:ess)?|count(?:ess)?|graf|(?:vi)?comte(?:sse)?)\.?"
    r"(?: (?:de|von))?",
    re.IGNORECASE,
)
_PARTICLE = re.compile(
    r"(?:van|von|de|del|della|der|di|da|dos|du|la|le|el|ter|ten|st\.?|mac|al|abu|bin|ibn) ", re.IGNORECASE
)
_ENDS_AS_GIVEN_NAME = re.compile(r"(?<![^\s.])(?:[A-Z]\.?|de|von|van)$")
_KATAKANA = re.compile("[ァ-ヿ＝=A-ZＡ-Ｚ.． ]+")
_SURNAME_LETTERS = 3  # 佐々木, 宮沢: with a given name, a Japanese name is seldom so short
_FEATURING = re.compile(
    r"(?:[(\[（]|(?<![A-Za-z0-9])(?<=.))"
    r"(?:(?:feat|ft|ｆｅａｔ)[.．]|(?:(?<!little )feat|ft|featuring|[fw]/) |フィーチャリング)"
    r"|(?<=.)feat\.(?=[^ -~])|(?-i:[(\[]with (?=[A-Z]))",  # あおPfeat.初音ミク, and “Rain (with Bo Kim)”
    re.IGNORECASE,
)


def credits_of(value: object, role: str) -> list[tuple[str, str]]:
    """Each role and name in a cell. `role` is the column's own, for those who are given none."""
    listed = as_list(value)
    cells = [text_of(value).strip()] if listed is None else list(map(line_of, listed))
    if sum(map(len, cells)) > _LONGEST_CELL:
        raise BadValue("too long for a list of names")
    return [
        (own, name)
        for cell in cells
        for roles, names in _by_role(_AND_OTHERS.sub("", cell), role)
        for name in (_people(names) if listed is None else [_person(names)])
        for own in roles
        if name
    ]


def _by_role(text: str, role: str) -> Iterator[tuple[list[str], str]]:
    def roles(words: str) -> list[str]:
        return list(dict.fromkeys(_ROLES[word] for word in re.findall(_WORD, words)))

    if "／" not in text:
        text = _JOINED_ILLUSTRATOR.sub(r"\1／", _JOINED_ROLE.sub("／", text))
    if _ROLE_BEFORE.match(text):
        parts = _ROLE_BEFORE.split(text)
        yield from zip(map(roles, parts[1::2]), parts[2::2], strict=True)
    elif (parts := _ROLE_AFTER.split(text))[1:] and not re.fullmatch(r"[㐀-鿿]{1,2}\s文", text):  # 幸田 文
        yield from zip([*map(roles, parts[1::2]), [role]], parts[::2], strict=True)
    else:
        start, current, last = 0, [role], ""
        for mark in _ENGLISH_ROLE.finditer(text):
            is_drawn, is_put = mark["drawn"] or mark["drew"], mark["put"] or mark["did"]
            named = ["illustrators" if is_drawn else "translators" if is_put else role]
            if mark[0].lower().startswith("written and"):
                named.insert(0, role)
            if mark[0].endswith(" "):  # “illustrated by” leads its names
                yield current, text[start : mark.start()]
                current = named
            elif start == mark.start():  # a second role of the same person
                yield named, last
            else:
                *others, last = _BETWEEN_PEOPLE.split(text[start : mark.start()])
                leading, _, name = last.rpartition(", ")
                if " " in name.strip() and " " in leading.strip() and not _is_inverted(leading.strip(), name):
                    others, last = [*others, leading], name
                yield current, ";".join(others)
                yield named, last
            start = mark.end()
        yield current, text[start:]


def is_inverted_name(cell: str) -> bool:
    """Whether it starts with a name that can only be family name first."""
    parts = _parts(_BETWEEN_PEOPLE.split(cell[:200])[0])
    return len(parts) == 2 and _is_inverted(*parts)


def _people(text: str) -> Iterator[str]:
    text = _FULL_STOP.sub("", text)
    for group in (part.strip(" ,/・　") for part in _BETWEEN_PEOPLE.split(text)):
        parts = _parts(group)
        names = [part for part in parts if not (_AFTER_NAME.fullmatch(part) or _BEFORE_NAME.fullmatch(part))]
        is_marked = bool(_DATES.search(group)) or ";" in text
        if len(names) < 2 or (len(names) == 2 and (is_marked or _is_inverted(*names))):
            yield _person(group)
        elif len(names) % 2 == 0 and all(map(_is_inverted, names[::2], names[1::2])):
            yield from map(_upright, names[::2], names[1::2])
        else:
            yield from re.split(r", (?!Jr\b|Sr\b)", ", ".join(parts))


def _parts(name: str) -> list[str]:
    bare = _FULLER_FORM.sub("", _DATES.sub("", name)) if "," in name else _DATES.sub("", name)
    return [part for part in map(str.strip, re.split("[,，]", bare)) if part and not _ANCIENT.search(part)]


def _is_inverted(family: str, given: str) -> bool:
    """“Ann Lee, Bo Kim” is two people, but “Lee, Ann” and “Van Doren, Mary Ann” are one each."""
    if _KATAKANA.fullmatch(family) and not family.isascii():
        return "・" not in family and bool(_KATAKANA.fullmatch(given))
    if JAPANESE.search(family):
        is_short = len(family) <= _SURNAME_LETTERS and (len(family) < 3 or len(given) < 3)
        return is_short and len(f"{family} {given}".split()) == 2
    is_plain = " " not in family or " " not in given
    return is_plain or bool(_PARTICLE.match(family) or _ENDS_AS_GIVEN_NAME.search(given))


def _upright(family: str, given: str) -> str:
    if not JAPANESE.search(family):
        return f"{re.sub(r'(?<=[a-z]{2})[.]$', '', given)} {family}"
    return f"{given}・{family}" if _KATAKANA.fullmatch(family) else family + given


def _person(name: str) -> str:
    """One person's name as it is said."""
    parts = _parts(name.strip(" ,/　"))
    before = [part for part in parts[1:] if _BEFORE_NAME.fullmatch(part)]
    after = [part for part in parts[1:] if _AFTER_NAME.fullmatch(part)]
    names = [part for part in parts if part not in before + after]
    if len(names) != 2:
        return " ".join([*before, ", ".join(names), *after]).strip()
    return " ".join([_upright(*names), *after])


def lead_and_guests(value: object) -> tuple[str, tuple[str, ...]]:
    """A song's artist and whoever is featured. “&” and commas may be part of a band's name, and stay."""
    listed = as_list(value)
    lead, *others = distinct(line_of(value).split("; ") if listed is None else listed) or ("",)
    if mark := _FEATURING.search(lead):
        lead, others = lead[: mark.start()].rstrip(" ,-　") or lead, [*guests_in(lead), *others]
    lead = lead.removesuffix(" - Topic")  # a video site's name for an artist's channel
    if lead.endswith(", The"):
        lead = "The " + lead.removesuffix(", The")
    return lead, tuple(others)


def guests_in(credit: str) -> tuple[str, ...]:
    """Those after “feat.” in an artist's name or a title."""
    if not (mark := _FEATURING.search(credit)):
        return ()
    names = re.split(r"[)\]）]| - ", credit[mark.end() :], maxsplit=1)[0]
    return distinct(re.split(r"[,、＆×]| (?:&|and|x) (?![Tt]he )", _FEATURING.sub(",", names)))
