"""The novel that a member has just read, as the tag model sees it."""

from functools import cached_property
from itertools import islice

from bot.core.errors import Unanswerable
from bot.library.novels import Novel, excerpt
from engines.tags.model import Anchor, TagModel
from engines.tags.tagger import Suggestions
from engines.text.analyser import analyse
from engines.text.script import detect_language
from engines.text.tokens import Token
from storage.rows import Work

_FEWEST_WORDS = 8  # nouns, verbs and adjectives: a sentence or two
_FEWEST_KNOWN = 3


class Reading:
    def __init__(self, model: TagModel, work: Work | None, text: str) -> None:
        self._model, self._work, self._text = model, work, text
        self._lang = work.lang if work else detect_language(text)
        if self._lang not in model.shelves:
            self._require_length()
            raise Unanswerable("unavailable", "novels.no_tags_in_language")
        self._shelf = model.shelves[self._lang]
        self._novel = model.novel_on(self._shelf, work.id) if work else None
        if self._novel is None:
            self._require_length()
            self._bag, self._lesson = self._shelf.tagger.vocabulary.read(self._tokens), None
        else:
            self._bag, self._lesson = self._shelf.tagger.recall(self._novel)
        self._require_known(len(self._bag.words))

    def suggest(self, count: int) -> Suggestions:
        return self._shelf.tagger.suggest(self._bag, count, self._lesson)

    def suggest_as_the_paper(self, count: int, pattern: str, alpha: float) -> Suggestions:
        if (paper := self._shelf.papers.get(pattern)) is None:
            raise Unanswerable("unavailable", "novels.no_paper_model")
        words = paper.words_of(self._tokens)
        self._require_known(len(set(words)))
        return paper.suggest(words, paper.vector_of(words, self._novel), alpha, count, self._novel)

    def anchors(self) -> list[Anchor]:
        if self._work and self._novel is not None:
            return [(self._work.id, 1.0)]
        return self._model.anchors(self._shelf, self._shelf.tagger.place(self._bag))

    @cached_property
    def _tokens(self) -> list[Token]:
        text = Novel.of(self._work).titled_text if self._work else excerpt(self._text, self._lang)
        return analyse(text, self._lang)

    def _require_length(self) -> None:
        enough = islice((token for token in self._tokens if token.is_content), _FEWEST_WORDS)
        if len(list(enough)) < _FEWEST_WORDS:
            raise Unanswerable("ask", "novels.too_short")

    def _require_known(self, words: int) -> None:
        if words < _FEWEST_KNOWN:
            raise Unanswerable("not_found", "novels.unknown_words")
