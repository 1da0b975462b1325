"""A sentence-transformers BERT model, rewritten for CTranslate2 with 8-bit weights."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from engines.encoder.model import FACTS
from engines.encoder.pieces import write_pieces

SOURCE_FILES = (
    "config.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "tokenizer.json",
    "model.safetensors",
)


class UnsupportedModel(ValueError):
    """Its text says what the model lacks."""


def convert(source: Path, target: Path) -> None:
    """Read `SOURCE_FILES` from one folder, and write what `Encoder` reads into another, which exists."""
    from safetensors import SafetensorError
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    if missing := [name for name in SOURCE_FILES if not (source / name).is_file()]:
        raise UnsupportedModel(f"it has no {', '.join(missing)}")
    try:
        config, sentence, pooling, rules = (
            json.loads((source / name).read_bytes()) for name in SOURCE_FILES[:4]
        )
        kind = config["model_type"], config["hidden_act"], pooling["pooling_mode_mean_tokens"]
        if kind != ("bert", "gelu", True):
            raise UnsupportedModel("it is not a BERT model with mean pooling")
        _write_network(config, load_file(source / "model.safetensors"), target)
        longest = sentence["max_seq_length"]
    except (KeyError, TypeError, json.JSONDecodeError, SafetensorError) as error:
        raise UnsupportedModel(f"its files are damaged or incomplete ({error})") from error
    write_pieces(rules, target)
    marks = Tokenizer.from_str(json.dumps(rules | {"padding": None})).encode("").ids
    with (target / "model.bin").open("rb") as weights:
        fingerprint = hashlib.file_digest(weights, "sha256").hexdigest()[:16]
    facts = {
        "dimensions": config["hidden_size"],
        "longest": longest,
        "marks": marks,
        "fingerprint": fingerprint,
    }
    (target / FACTS).write_text(json.dumps(facts), "utf-8")


def _write_network(config: dict[str, Any], weights: dict[str, Any], target: Path) -> None:
    from ctranslate2 import specs

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every input is a first segment, so that segment's embedding is part of each position's.
    segment = weights["embeddings.token_type_embeddings.weight"][0]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"] + segment
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        name = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.register_vocabulary([""] * config["vocab_size"])
    model.validate()
    model.optimize(quantization="int8")
    # Inputs arrive as numbers, so the network need not load a vocabulary.
    model.register_vocabulary([])
    model.save(str(target))
