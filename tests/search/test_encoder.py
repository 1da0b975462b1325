import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from bot.core.settings import DEFAULT_ENCODER
from bot.library.encoder import EncoderUnavailable, load_encoder
from bot.library.vectors import cached_vectors
from engines.encoder.pieces import Splitter
from engines.text.legible import legible
from engines.vectors import unit

WORDS = ["[UNK]", "[CLS]", "[SEP]", "rain", "falls", "on", "the", "sea"]
WIDTH, HEADS = 32, 2


@pytest.fixture
def assets(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets" / "meguri"


@pytest.fixture
def tiny_bert(tmp_path):
    """The folder of a random model with one layer, and its weights."""
    chance, weights, folder = np.random.default_rng(0), {}, tmp_path / "tiny"
    for name, rows in (("word", len(WORDS)), ("position", 16), ("token_type", 2)):
        weights[f"embeddings.{name}_embeddings.weight"] = chance.normal(size=(rows, WIDTH))
    parts = ["attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense"]
    for part in (*parts, "intermediate.dense", "output.dense"):
        weights[f"encoder.layer.0.{part}.weight"] = chance.normal(size=(WIDTH, WIDTH)) / WIDTH**0.5
        weights[f"encoder.layer.0.{part}.bias"] = chance.normal(size=WIDTH) / 10
    for part in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights[f"{part}.LayerNorm.weight"] = chance.uniform(0.5, 1.5, WIDTH)
        weights[f"{part}.LayerNorm.bias"] = chance.normal(size=WIDTH) / 10
    (folder / "1_Pooling").mkdir(parents=True)
    save_file(
        {name: array.astype(np.float32) for name, array in weights.items()}, folder / "model.safetensors"
    )
    config = {"model_type": "bert", "hidden_act": "gelu", "hidden_size": WIDTH, "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": 1, "num_attention_heads": HEADS, "vocab_size": len(WORDS)}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_mean_tokens": true}')
    tokenizer = Tokenizer(models.WordPiece({word: n for n, word in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder, weights


def exact_bert(weights, ids):
    def linear(name, x):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, place, kind = (
        weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    x = norm("embeddings", word[ids] + place[: len(ids)] + kind[0])
    q, k, v = (
        np.array(np.hsplit(linear(f"attention.self.{n}", x), HEADS)) for n in ("query", "key", "value")
    )
    attended = np.hstack(softmax(q @ k.transpose(0, 2, 1) / (WIDTH / HEADS) ** 0.5, axis=2) @ v)
    x = norm("encoder.layer.0.attention.output", x + linear("attention.output.dense", attended))
    inner = linear("intermediate.dense", x)
    x = norm("encoder.layer.0.output", x + linear("output.dense", inner * (1 + erf(inner / 2**0.5)) / 2))
    return unit(x.mean(axis=0))


def test_a_folder_is_converted_into_what_exact_arithmetic_gives(assets, tiny_bert):
    folder, weights = tiny_bert
    assert load_encoder(str(folder)) is None
    vectors = load_encoder(str(folder), download=True).encode(["rain falls on the sea", "the sea"])
    assert vectors[0] @ exact_bert(weights, [1, 3, 4, 5, 6, 7, 2]) > 0.999
    assert vectors[1] @ exact_bert(weights, [1, 6, 7, 2]) > 0.999
    assert load_encoder(str(folder)).dimensions == WIDTH


def test_a_partial_download_leaves_nothing_and_can_be_tried_again(assets, tiny_bert, monkeypatch):
    folder, _ = tiny_bert
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, allow_patterns: str(folder))
    whole = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").write_bytes(whole[:1000])
    with pytest.raises(EncoderUnavailable, match="damaged or incomplete"):
        load_encoder("someone/tiny", download=True)
    assert not [path for path in assets.iterdir() if path.is_dir()] and load_encoder("someone/tiny") is None
    (folder / "model.safetensors").write_bytes(whole)
    assert load_encoder("someone/tiny", download=True).encode(["rain"]).shape == (1, WIDTH)


def test_only_a_download_asks_the_hub_and_its_failure_is_explained(assets, monkeypatch):
    def unreachable(name, allow_patterns):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    assert load_encoder("someone/else") is None and load_encoder("none", download=True) is None
    with pytest.raises(EncoderUnavailable, match="no route"):
        load_encoder("someone/else", download=True)


def test_the_sliced_vocabulary_splits_as_the_whole_tokenizer_does(encoder):
    rules = huggingface_hub.try_to_load_from_cache(DEFAULT_ENCODER, "tokenizer.json")
    whole = Tokenizer.from_file(rules)
    whole.no_padding()
    whole.no_truncation()
    sample = Path(__file__).parents[2] / "bot/sample/parallel_ja_en.tsv"
    texts = [
        *sample.read_text("utf-8").splitlines(),
        "",
        "  ",
        "𠮷野家 🦊 ＡＢＣ\u0001",
        "Donaudampfschifffahrt" * 9,
    ]
    expected = [whole.encode(text, add_special_tokens=False).ids for text in texts]
    assert Splitter(encoder._folder).split(texts) == expected


def test_it_reads_both_languages_and_kana_once_respelt(encoder):
    asked, kana, respelt, other = encoder.encode(
        ["The cat sleeps", "ねこが ねています", legible("ねこが ねています"), "Prices are rising"]
    )
    assert asked @ respelt > 0.9 > 0.3 > max(asked @ kana, asked @ other)


def test_a_vector_depends_on_no_batch_thread_or_cache(encoder, tmp_path):
    texts = ["rain", "a long wet afternoon at the station", "\ud800", "word " * 5000, "rain"]
    together = encoder.encode(texts)
    with ThreadPoolExecutor(3) as pool:
        apart = np.concatenate(list(pool.map(lambda text: encoder.encode([text]), texts)))
    cached = cached_vectors(tmp_path, encoder, texts)
    assert min((together * apart).sum(axis=1).min(), (together * cached).sum(axis=1).min()) > 0.995
    np.testing.assert_array_equal(cached_vectors(tmp_path, encoder, texts[::-1]), cached[::-1])
    assert cached_vectors(tmp_path, encoder, []).shape == (0, encoder.dimensions)


def test_a_cluster_encodes(encoder, tmp_path):
    from distributed import LocalCluster, get_task_stream

    from bot.operations.training import on_cluster

    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**options) as cluster,
        on_cluster(cluster.scheduler_address),
        get_task_stream() as tasks,
    ):
        vectors = cached_vectors(tmp_path, encoder, ["rain", "snow"])
    assert any("encode" in str(task["key"]) for task in tasks.data)
    assert (vectors * encoder.encode(["rain", "snow"])).sum(axis=1).min() > 0.995
