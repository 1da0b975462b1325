"""The arguments that have a fixed form: numbers, languages, places in a list, and `name=value`."""

import re
from collections.abc import Mapping
from typing import Any

from bot.core.command import LONGEST_LIST, NAME_ARGS, ArgKind, Command
from engines.text.script import normalise

_CARDINALS = "one two three four five six seven eight nine ten".split()
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()
_NUMBERS = {
    word: n for words in (_CARDINALS, _ORDINALS, "一二三四五六七八九十") for n, word in enumerate(words, 1)
}
_N = rf"(\d{{1,3}}|\b(?:{'|'.join(_CARDINALS)})\b|[一二三四五六七八九十])"
_LANGUAGES = {
    "ja": "日本語|にほんご|和(?=[訳文])|邦(?=訳)|japanese|japanisch|\\bja\\b|\\bjp\\b",
    "en": "英語|えいご|英(?=[訳文])|english|englisch|\\ben\\b",
    "de": "ドイツ語|どいつ語|どいつご|独語|独(?=訳)|german\\b|deutsch|\\bde\\b",
}
_LANGUAGE = re.compile(
    "(from )?(?:" + "|".join(f"(?P<{c}>{p})" for c, p in _LANGUAGES.items()) + ")(から|の文|を)?"
)
_PLACE = re.compile(
    rf"{_N}\s*(?:[番つ冊曲人個件本行]|ばん)[目め]|{_N}\s*(?:番|位)|(\d+)(?:st|nd|rd|th)\b|(?:#|no\.|number)\s*{_N}"
    rf"|\b({'|'.join(_ORDINALS)})\b|^\W*(\d{{1,3}})(?:\W*$|で)"
)
_COUNTED = (
    "books|songs|artists|poets|singers|novels|stories|tags|topics|themes|lines|phrases|tracks|lyricists|bands"
)
_FIXED_FORMS = {
    "age": rf"{_N}\s*(?:歳|才|さい|[- ]?(?:years?|yrs?)[- ]?old|[- ]?y/?o\b)|\baged?s? {_N}",
    "max_minutes": rf"{_N}\s*(?:分|ふん|[- ]?min)",
    "page": rf"{_N}\s*ページ|\bpage {_N}",
    "limit": rf"(?<!もう){_N}\s*[冊曲人組件個つ作](?![目め])|(?:\btop|トップ|ベスト)\s*{_N}"
    rf"|{_N} (?:(?!year|min)[\w']+ ){{0,2}}(?:{_COUNTED})\b",
}
_SHORTER = re.compile(r"\bshort(?:er)?\b|too long|quicker|短|みじか|長すぎ")
_METHOD = re.compile(r"(?P<paper>\bpaper\b|論文)|(?:method |手法\s*)(?P<named>[a-z]+)")
_TIME = re.compile(r"(午後|夜|晩)?\s*(\d{1,2})(?::(\d\d)|時(?:(\d+)分|(半))?)?\s*(pm)?")
_STOP = re.compile(r"\b(?:stop|cancel|off|disable|end|no more)\b|止め|やめ|停止|解除|オフ|いらない")
_ASSIGNMENT = re.compile(r"(?:^|\s)([a-z_]+)[=＝]")


def _number(found: re.Match[str]) -> int:
    word = next(group for group in found.groups() if group)
    return _NUMBERS.get(word) or int(word)


def place_in(rest: str) -> int | None:
    """The position that the words point at; -1 for the last."""
    plain = normalise(rest).lower()
    if re.search(r"\b(?:the )?last\b(?! (?:night|week|time|year))|最後|一番下", plain):
        return -1
    if re.search(r"\btop one\b|最初|先頭|一番上|ひとつめ", plain):
        return 1
    # 一番 is far more often "most" than "number one".
    found = _PLACE.search(re.sub("一番(?![目め])", "", plain))
    return _number(found) if found else None


def language_in(rest: str) -> dict[str, str]:
    """`target` and `source`, as far as the words name them."""
    named = {}
    for found in _LANGUAGE.finditer(normalise(rest).lower()):
        code = next(code for code in _LANGUAGES if found[code])
        named["source" if found[1] or found.groups()[-1] else "target"] = code
    return named


def options_in(command: Command, rest: str) -> dict[str, Any]:
    """`rest` is a message without its names and pasted text."""
    plain = normalise(rest).lower()
    found: dict[str, Any] = {
        name: _number(match) for name, form in _FIXED_FORMS.items() if (match := re.search(form, plain))
    }
    if not 1 < found.get("limit", 0) <= LONGEST_LIST or (
        command.arg_of_kind(ArgKind.TEXT) and "stanza" in plain
    ):
        found.pop("limit", None)
    found |= language_in(plain)
    if _SHORTER.search(plain):
        found["shorter"] = True
    if _STOP.search(plain):
        found["stop"] = True
    if time := _TIME.search(plain):
        hour = int(time[2]) + 12 * (bool(time[1] or time[6]) and int(time[2]) < 12)
        found["time"] = f"{hour:02}:{int(time[3] or time[4] or (30 if time[5] else 0)):02}"
    if (method := _METHOD.search(plain)) and (arg := command.arg("method")):
        # The novel paper has two methods, of which A comes first.
        wanted = ("paper", "a") if method["paper"] else (method["named"],)
        found["method"] = next((name for name in wanted if name in arg.choices), None)
    return {name: value for name, value in found.items() if command.arg(name) and value is not None}


def split_assignments(message: str, commands: Mapping[str, Command]) -> tuple[str, dict[str, str]]:
    """The message without its `name=value` pairs, and those. Only the first line may open one."""
    names = {arg.name: arg.kind for command in commands.values() for arg in command.member_args}
    starts = [found for found in _ASSIGNMENT.finditer(message.partition("\n")[0]) if found[1] in names]
    kept, assigned = [message[: starts[0].start()] if starts else message], {}
    for found, end in zip(starts, [*(later.start() for later in starts[1:]), len(message)], strict=False):
        value = message[found.end() : end].strip()
        if names[found[1]] not in (*NAME_ARGS, ArgKind.WORDS, ArgKind.TEXT):
            value, *after = re.split(r"(?=\s)", value, maxsplit=1)
            kept += after
        assigned[found[1]] = unquoted(value)
    return "".join(kept).strip(), assigned


def unquoted(text: str) -> str:
    found = re.fullmatch(r"\s*[\"“「『'‘](.+)[\"”」』'’]\s*", text, re.DOTALL)
    return found[1] if found and not re.search('["”」』]', found[1]) else text.strip()
