"""One language's storylines: everything that a query needs."""

from dataclasses import dataclass

from engines.arrays import Ints
from engines.storylines.arranger import Arranger
from engines.storylines.classifier import Classifier
from engines.storylines.paper import ContentModel
from engines.storylines.paths import Paths
from engines.storylines.sequels import Sequels
from engines.storylines.words import WordSpace


@dataclass(frozen=True)
class Storylines:
    lang: str
    works: Ints  # each song's id; -1 once it has been replaced by a later row
    words: WordSpace
    classifier: Classifier
    paths: Paths  # through the themes of the lexicon
    sequels: Sequels
    arranger: Arranger
    paper: ContentModel
    paper_paths: Paths  # through its topics
