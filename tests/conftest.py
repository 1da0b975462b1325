import shutil

import pytest
from click.testing import CliRunner

from adapters.cli.main import cli
from bot.bot import Bot
from bot.core.request import Request
from bot.core.settings import DEFAULT_ENCODER, Settings
from bot.library.encoder import load_encoder
from bot.library.engines import ENGINES
from bot.library.library import Library
from bot.operations import training
from bot.operations.sample import add_sample_if_new
from storage.home import Home


def pytest_sessionstart():
    """The tests use the real encoder, which is downloaded once on a machine."""
    load_encoder(DEFAULT_ENCODER, download=True)


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch, tmp_path):
    """No test sees the developer's home or tokens."""
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.delenv(f"MEGURI_{name.upper()}", raising=False)
    monkeypatch.setenv("MEGURI_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def trained_sample(tmp_path_factory):
    """Gives the folder of a sample home in which the named engines are trained, each once a run."""
    home = Home(tmp_path_factory.mktemp("sample"))
    add_sample_if_new(home.catalogue)
    trained = set()

    def with_engines(*names):
        for engine in training.in_order(names):
            if engine.name not in trained:
                training.train(Library(home), engine)
                trained.add(engine.name)
        home.close()
        return home.folder

    return with_engines


@pytest.fixture
def make_bot(trained_sample, tmp_path):
    """make_bot("lyrics") has its own copy of the sample, at MEGURI_HOME. make_bot(sample=False) is empty."""
    bots = []

    def make(*engines, sample=True, commands=None, **settings):
        folder = tmp_path / "home"
        if sample and not folder.exists():
            others = [f"{e.name}.npz" for e in ENGINES.values() if e not in training.in_order(engines)]
            shutil.copytree(trained_sample(*engines), folder, ignore=shutil.ignore_patterns(*others))
        bots.append(Bot(Settings(home=folder, **settings), commands))
        return bots[-1]

    yield make
    for bot in bots:
        bot.close()


class Member:
    """Talks to a bot as one member in one conversation."""

    def __init__(self, bot, name="U1", **where):
        self.bot = bot
        self.where = {"platform": "slack", "member": name, "workspace": "T1", "channel": "C1"} | where

    def _send(self, **fields):
        return self.bot.handle(Request(**self.where, **fields))

    def say(self, text, **fields):
        return self._send(text=text, **fields)

    def run(self, command, /, *, attachment=None, **args):
        return self._send(command=command, args=args, attachment=attachment, via="slash")

    def click(self, button, text=""):
        return self._send(button=button.key, text=text, via="button")


def button_for(reply, command):
    return next(button for button in reply.every_button if button.command == command)


def meguri(*arguments, input=None, succeeds=True):
    """Runs the command line in this process, on MEGURI_HOME."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert (result.exit_code == 0) == succeeds, result.output
    return result
