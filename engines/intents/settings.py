"""The network's size and how it is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    """The defaults train on some 150,000 messages in about four minutes of one core."""

    embedding_width: int = 48
    local_width: int = 128
    memory_width: int = 64
    tagging_width: int = 96
    epochs: int = 5
    batch: int = 32  # messages
    rate: float = 0.004  # Adam's, at its peak
    embedding_rate: float = 0.08  # Adagrad's
    least_uses: int = 6  # a rarer feature is one filler's accident
    # Members use words that no phrasing has, so no one word may carry a decision.
    word_dropout: float = 0.2
    slot_word_dropout: float = 0.4
    grammar_dropout: float = 0.06
    cue_dropout: float = 0.05
    vector_dropout: float = 0.12
    state_dropout: float = 0.15
    smoothing: float = 0.03  # the share of each answer given to the other intents, against overconfidence
    tag_weight: float = 0.8  # of one unit's tag beside the message's intent
    # The linear model beside the network.
    vote_batch: int = 128
    vote_rate: float = 0.35  # Adagrad's
    vote_dropout: float = 0.3
