"""A pretrained sentence encoder (Reimers and Gurevych, "Sentence-BERT"), run in 8 bits without PyTorch.

`convert` rewrites a sentence-transformers BERT model once; `Encoder` reads the result.
"""

from engines.encoder.conversion import SOURCE_FILES, UnsupportedModel, convert
from engines.encoder.model import Encoder

__all__ = ["SOURCE_FILES", "Encoder", "UnsupportedModel", "convert"]
