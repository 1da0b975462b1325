"""A member's description, read clause by clause into words and needs."""

import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engines.search import settings
from engines.search.model import Encode, Floats
from engines.search.needs import Need, named_needs, words_of
from engines.text.legible import spelling, written
from engines.text.script import has_japanese
from engines.text.tokens import LINE_BREAK, Pos, Token
from engines.vectors import unit

_CLAUSE_END = re.compile(r"[,.;!?、。，！？…\n]")
_ADJECTIVE = re.compile(r"[a-z]{4,}(?:ic|ish)")  # which the analyser takes for nouns
# These name the kind of thing wanted, not its subject.
_KINDS = frozenset(
    """poem poetry verse song lyric lyrics book story tale novel fiction storybook
    詩 歌 曲 歌詞 話 物語 童話 絵本 本 小説 作品 短編 長編 ソング ポエム""".split()
)
_ASKING = frozenset(
    """want need look find recommend suggest please pls read feel feeling kind sort type stuff bit
    really maybe theme set im vibe plot main character protagonist card reading
    出る 登場 主人公 読む 向け 感じ 気分 欲しい 探す 教える 勧め テーマ 系 描く 書く 舞台 扱う
    合う 前 後 贈る 朗読""".split()
)
_SHORT = frozenset("short brief card 短い 短め".split())
_NO_SUBJECT = _KINDS | _ASKING | _SHORT
_PET_NAMES = dict.fromkeys(("nan", "nana", "gran", "granny"), "grandmother")
_PET_NAMES |= dict.fromkeys(("mum", "mom"), "mother")
_WHEN = frozenset("yesterday today tomorrow tonight week month ago lately 昨日 今日 来週 来月 最近".split())
_OR = frozenset("or とか や か".split())
_PERSONAL = frozenset("i i'm i've im me my we our 私 僕 俺 たい 欲しい です ます".split())


class Clause(NamedTuple):
    sentence: str  # as the encoder is given it
    needs: tuple[Need, ...]  # those that it names outright
    words: tuple[str, ...]  # what it says besides
    nouns: frozenset[str]
    is_personal: bool = False  # it speaks of the member
    tells: bool = False  # of something that happens, and does not only name things
    is_choice: bool = False  # any one of its few words will do


@dataclass(frozen=True)
class Description:
    """What a member asks for. It lives in memory only."""

    lang: str
    clauses: tuple[Clause, ...] = field(repr=False)
    words: tuple[str, ...] = field(repr=False)
    encode: Encode | None = field(repr=False)
    has_subject: bool = True  # more than "a story" or 絵本
    is_plot: bool = False
    is_literal: bool = True  # no need is looked for in it
    wants_short: bool = False

    @classmethod
    def of(cls, nouns: Sequence[str], sentence: str, lang: str, encode: Encode | None) -> "Description":
        """Of keywords, and a sentence for the encoder."""
        return cls(lang, (Clause(sentence, (), tuple(nouns), frozenset(nouns)),), tuple(nouns), encode)

    @property
    def nouns(self) -> frozenset[str]:
        return frozenset(noun for clause in self.clauses for noun in clause.nouns)

    @functools.cached_property
    def vectors(self) -> Floats | None:
        """The encoder's, one for each clause."""
        return self.encode([clause.sentence for clause in self.clauses]) if self.encode else None

    @property
    def vector(self) -> Floats | None:
        return None if self.vectors is None else unit(np.sum(self.vectors, axis=0))


def read_query(text: str, encode: Encode | None = None, literally: bool = False) -> Description:
    """A description in Japanese or English, for an index in either. `literally` looks for no need in it."""
    lang = "ja" if has_japanese(text) else "en"
    parts = _CLAUSE_END.split(text[: settings.LONGEST_DESCRIPTION], settings.MOST_CLAUSES - 1)
    runs = [run for part in parts if (run := words_of(part, lang))]
    tokens = [token for run in runs for token in run]
    words = _subject_words(tokens)
    clauses = [_clause(run, *named_needs(run, lang), lang) for run in runs]
    is_plot = len(words) >= max(settings.PLOT_WORDS, settings.PLOT_WORDS_A_CLAUSE * len(runs)) and not any(
        clause.is_personal or (clause.needs and not clause.words) for clause in clauses
    )
    if literally or is_plot:
        clauses = [_clause(tokens, [], tokens, lang)]
    clauses = [clause for clause in clauses if clause.words or clause.needs]
    has_subject = bool(clauses)
    if not has_subject:  # "songs" may ask for songs about songs
        words = tuple(dict.fromkeys(filter(None, map(_word, tokens))))
        clauses = [Clause(_sentence(tokens, lang), (), words, frozenset())]
    wants_short = any(_word(token) in _SHORT for token in tokens)
    return Description(
        lang, tuple(clauses), words, encode, has_subject, is_plot, literally or is_plot, wants_short
    )


def _clause(tokens: list[Token], needs: list[Need], rest: list[Token], lang: str) -> Clause:
    """`rest` are the tokens that name no need."""
    # A mood is looked for by tone, so the encoder reads only the subject beside it.
    read = rest if all(need.is_mood for need in needs) else tokens
    sentence = _sentence([token for token in read if _word(token) not in _KINDS | _SHORT], lang)
    words = _subject_words(rest)
    words = tuple(word for word in words if word not in _WHEN) or words
    nouns = frozenset(_word(token) for token in rest if token.pos in (Pos.NOUN, Pos.PROPER))
    nouns -= set(filter(_ADJECTIVE.fullmatch, words))
    is_personal = any(token.lemma in _PERSONAL for token in tokens)
    tells = is_personal or any(token.pos is Pos.VERB or token.lemma in _WHEN for token in tokens)
    is_choice = len(words) <= settings.BROAD_WORDS and any(token.surface in _OR for token in tokens[1:-1])
    return Clause(sentence, tuple(needs), words, nouns, is_personal, tells, is_choice)


def _word(token: Token) -> str:
    word = spelling(token) or ""
    return _PET_NAMES.get(word, word)


def _sentence(tokens: list[Token], lang: str) -> str:
    return written(tokens) if lang == "ja" else " ".join(token.surface for token in tokens)


def _subject_words(tokens: list[Token]) -> tuple[str, ...]:
    pairs = itertools.pairwise([LINE_BREAK, *tokens])
    words = dict.fromkeys(_word(token) for before, token in pairs if not _is_auxiliary(token, before))
    return tuple(word for word in words if word and word not in _NO_SUBJECT)[: settings.MOST_WORDS]


def _is_auxiliary(token: Token, before: Token) -> bool:
    """The second verb of 食べ過ぎる or 寝てしまう only colours the first."""
    return "非自立" in token.detail and (before.pos is Pos.VERB or "接続助詞" in before.detail)
