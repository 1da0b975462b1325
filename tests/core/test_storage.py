import hashlib
import sqlite3
import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest
from scipy.sparse import csr_array

from bot.library import codec
from bot.library.corpus import cached_corpus
from engines.text.analyser import analyse
from engines.text.tokens import Pos
from storage.catalogue import Catalogue
from storage.database import Store
from storage.errors import DamagedModel, StorageError
from storage.log import Log
from storage.models import ModelFiles
from storage.state import State

FIRST = ("CREATE TABLE notes (text TEXT)", "INSERT INTO notes VALUES ('kept')")


def store(path, *steps):
    return type("Notes", (Store,), {"MIGRATIONS": steps})(path)


def test_a_migration_is_all_or_nothing(tmp_path):
    path = tmp_path / "notes.db"
    store(path, FIRST).close()
    with pytest.raises(StorageError):
        store(path, FIRST, ("DELETE FROM notes", "ALTER TABLE notes ADD year", "not sql"))
    migrated = store(path, FIRST, ("ALTER TABLE notes ADD year",))
    assert (migrated.format_version, migrated.query("SELECT * FROM notes").fetchall()) == (
        2,
        [("kept", None)],
    )


def test_a_file_from_a_newer_version_is_refused_untouched(tmp_path):
    store(tmp_path / "notes.db", FIRST, ()).close()
    with pytest.raises(StorageError, match="newer meguri"):
        store(tmp_path / "notes.db", FIRST)
    assert sqlite3.connect(tmp_path / "notes.db").execute("PRAGMA user_version").fetchone() == (2,)


class Part(NamedTuple):
    pos: Pos
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Whole:
    parts: dict[str, Part | None]
    pair: tuple[Part, str]
    dense: list[np.ndarray]
    sparse: csr_array


def test_a_model_comes_back_as_it_went_with_its_arrays_mapped(tmp_path):
    part = Part(Pos.NOUN, (2, 3))
    dense = [np.eye(2, dtype="f4"), np.arange(6).reshape(2, 3).T, np.zeros(0, "i1"), np.ones(3, "i1")]
    model = Whole({"array": part, "夏目": None}, (part, "x"), dense, csr_array(np.eye(3)))
    arrays, files = {}, ModelFiles(tmp_path)
    files.write("m", {}, codec.encode(model, arrays), arrays)
    same = codec.decode(Whole, *files.read("m")[1:])
    assert (same.parts, same.pair) == (model.parts, model.pair) and same.pair[0].pos is Pos.NOUN
    assert (same.sparse.toarray() == np.eye(3)).all()
    for read, written in zip(same.dense, dense, strict=True):
        assert read.dtype == written.dtype and np.array_equal(read, written)
        assert not read.flags.owndata and read.ctypes.data % 64 == 0
    assert np.array_equal(np.load(files.path("m"))["a1"], dense[1])


def test_a_model_outlives_a_renamed_class_but_not_a_changed_field():
    renamed = NamedTuple("Renamed", [("pos", Pos), ("numbers", tuple[int, ...])])  # noqa: UP014
    changed = NamedTuple("Changed", [("pos", Pos), ("counts", tuple[int, ...])])  # noqa: UP014
    structure = codec.encode([Part(Pos.VERB, (1,))], {})
    assert "Part" not in str(structure)
    assert codec.decode(list[renamed], structure, {}) == [renamed(Pos.VERB, (1,))]
    assert codec.layout(list[renamed]) == codec.layout(list[Part]) != codec.layout(list[changed])
    with pytest.raises(TypeError):
        codec.decode(list[changed], structure, {})


def test_one_flipped_bit_in_an_array_is_noticed(tmp_path):
    files = ModelFiles(tmp_path, checks=tmp_path)
    files.write("m", {}, None, {"a0": np.zeros(10_000)})
    files.read("m")
    time.sleep(0.02)  # a file's times are only as fine as the kernel's tick
    damaged = bytearray(files.path("m").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    files.path("m").write_bytes(damaged)
    with pytest.raises(DamagedModel):
        files.read("m")


def test_cached_tokens_do_not_depend_on_what_the_cache_held(tmp_path):
    texts = ["猫が走る\n\n海を見た", "", "猫が走る\n\n海を見た", "犬\tと猫"]
    cached_corpus(tmp_path / "used", ["雨の夜に", texts[3]], "ja")
    used, new = (cached_corpus(tmp_path / name, texts, "ja") for name in ("used", "new"))
    assert used.types == new.types and list(used.ids) == list(new.ids)
    assert [used.tokens(row) for row in range(4)] == [analyse(text, "ja") for text in texts]


@pytest.mark.parametrize(
    ("kind", "digest"), [(Catalogue, "3c27eb60c9fe"), (Log, "6512004777be"), (State, "a5b7edd9bc87")]
)
def test_format_1_never_changes(kind, digest):
    """People's files are in it. Add a step to MIGRATIONS instead."""
    statements = " ".join(" ".join(kind.MIGRATIONS[0]).split())
    assert hashlib.sha256(statements.encode()).hexdigest()[:12] == digest
