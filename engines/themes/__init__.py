"""A lexicon of situations, moods and scenery in Japanese and English, and naming texts and topics by it."""

from engines.themes.lexicon import (
    BY_ID,
    MANNERS,
    THEMES,
    Theme,
    centralities,
    find_theme,
    theme_matrix,
    theme_named,
)
from engines.themes.naming import TopicName, name_topics, telling_words
from engines.themes.reading import CLEAR, clear_themes, embed_themes, score_themes
from engines.themes.showing import says_something, whole_spellings

__all__ = [
    "BY_ID",
    "CLEAR",
    "MANNERS",
    "THEMES",
    "Theme",
    "TopicName",
    "centralities",
    "clear_themes",
    "embed_themes",
    "find_theme",
    "name_topics",
    "says_something",
    "score_themes",
    "telling_words",
    "theme_matrix",
    "theme_named",
    "whole_spellings",
]
