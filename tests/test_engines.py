"""The contract that every engine keeps."""

import contextlib
import dataclasses
import importlib
import inspect
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

import engines
from bot.core.errors import OperatorError
from bot.library import codec
from bot.library.engine import Training
from bot.library.engines import ENGINES
from bot.operations import training
from bot.operations.sample import FOLDER
from storage.rows import WORK_KINDS
from tests.conftest import Member, meguri

# The others are shared parts, with nothing to fit.
PACKAGES = [
    module.name
    for module in pkgutil.iter_modules(engines.__path__)
    if module.ispkg and module.name not in ("encoder", "text", "themes", "usage")
]
each_engine = pytest.mark.parametrize("engine", ENGINES.values(), ids=ENGINES)


def fitted(library, engine):
    return engine.train(Training(library, lambda step: None, paper=engine.slow_paper))


def stored(model):
    arrays = {}
    return codec.encode(model, arrays), arrays


@pytest.mark.parametrize("name", PACKAGES)
def test_a_package_exports_a_frozen_model_a_fit_and_documented_queries(name):
    package = importlib.import_module(f"engines.{name}")
    exported = {name: getattr(package, name) for name in package.__all__}
    assert package.__doc__ and callable(exported["fit"])
    assert {"model", "fitting", "query"} <= {module.name for module in pkgutil.iter_modules(package.__path__)}
    records = [value for value in exported.values() if dataclasses.is_dataclass(value)]
    assert records and all(record.__dataclass_params__.frozen for record in records)
    assert [name for name, value in exported.items() if inspect.isfunction(value) and not value.__doc__] == []


def test_starting_the_bot_loads_no_library_that_only_fitting_or_drawing_needs():
    heavy = "{'gensim', 'matplotlib', 'numba', 'sklearn'} & set(sys.modules)"
    run = subprocess.run([sys.executable, "-c", f"import sys, bot.bot; print({heavy})"], capture_output=True)
    assert run.stdout.strip() == b"set()"


@each_engine
def test_the_same_seed_gives_the_same_model_and_it_survives_the_disk(make_bot, engine):
    library = make_bot(engine.name).library
    (saved, saved_arrays), (again, arrays) = (
        stored(library.load(engine).model),
        stored(fitted(library, engine)),
    )
    assert saved == again
    for name, array in arrays.items():
        np.testing.assert_array_equal(saved_arrays[name], array, strict=True)
    assert b"engines." not in library.home.models.path(engine.name).read_bytes()


@each_engine
def test_no_input_gives_no_model(make_bot, engine):
    library = make_bot(sample=False).library
    assert training.train(library, engine) == "no data"
    assert library.model_or_none(engine) is None
    with contextlib.suppress(OperatorError):
        assert stored(fitted(library, engine))[0] is not None


@each_engine
def test_one_work_gives_a_model_or_says_what_is_missing(make_bot, tmp_path, engine):
    kind = engine.needs[0]
    source = sorted(FOLDER.glob(f"{kind}*"))[0]
    rows = source.read_text("utf-8").splitlines()[: 1 if kind in WORK_KINDS else 2]
    (tmp_path / source.name).write_text("\n".join(rows), "utf-8")
    meguri("import", kind, tmp_path / source.name)
    bot = make_bot(sample=False)
    for needed in training.in_order([engine.name]):
        try:
            assert training.train(bot.library, needed) == "trained"
        except OperatorError as error:
            assert "mport" in str(error)
    bot.warm()
    member = Member(bot, private=True)
    assert not [
        item.id for item in member.run("help").items if item.button and member.click(item.button).fault
    ]
