"""Tags for a novel, each with its probability of being right; novels by their tags; their genres and forms.

    model = fit([Novel(1, "Title", "Text…", ("Sea stories",), "Author", "en"), …])
    reading = read_text(model, "The captain called the crew on deck…", "en")
    suggest(reading, 5).tags

`engines.tags.paper` holds Yamazaki and Satoh's methods A and B.
"""

from engines.tags.fitting import fit, fold
from engines.tags.index import TagIndex
from engines.tags.likeness import (
    later_editions,
    likeness_to,
    nearest,
    tagged_alike,
    tagged_as_meant,
    typicality,
)
from engines.tags.model import TagModel
from engines.tags.profiles import Form
from engines.tags.query import Reading, read_text, recall, suggest, worth_offering
from engines.tags.suggestions import Suggestion, Suggestions
from engines.tags.words import Novel

__all__ = [
    "Form",
    "Novel",
    "Reading",
    "Suggestion",
    "Suggestions",
    "TagIndex",
    "TagModel",
    "fit",
    "fold",
    "later_editions",
    "likeness_to",
    "nearest",
    "read_text",
    "recall",
    "suggest",
    "tagged_alike",
    "tagged_as_meant",
    "typicality",
    "worth_offering",
]
