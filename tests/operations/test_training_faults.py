import os
import signal
import subprocess
import sys
import threading
import time

import pytest

from bot.library.engines import ENGINES
from bot.operations import training
from storage.usage import Selection, Usage
from tests.conftest import Member, meguri

DIES_WHILE_SAVING = """
import os, signal
from adapters.cli.main import cli
os.fsync = lambda file: os.kill(os.getpid(), signal.SIGKILL)
cli(["train", "novels", "--force", "--seed", "5"])
"""


def test_a_killed_training_leaves_the_old_model(make_bot):
    bot = make_bot("novels")
    before = bot.home.models.path("novels").read_bytes()
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_SAVING]).returncode == -signal.SIGKILL
    assert bot.home.models.path("novels").read_bytes() == before
    (draft,) = bot.home.models.folder.glob("*.draft")
    meguri("train", "novels", "--force")
    assert draft.exists()  # for all that can be told, another run is writing it
    os.utime(draft, (0, 0))
    meguri("train", "novels", "--force")
    assert {path.suffix for path in bot.home.models.folder.iterdir()} == {".npz"}
    assert bot.home.models.path("novels").read_bytes() == before


def test_a_full_disk_leaves_the_old_model(make_bot, monkeypatch):
    def full(file):
        raise OSError(28, "No space left on device")

    bot = make_bot("novels")
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in meguri("train", "novels", "--force", succeeds=False).output
    assert {path.suffix for path in bot.home.models.folder.iterdir()} == {".npz"}
    assert Member(bot).say("魔法タグの小説").status == "ok"


def test_retraining_under_load_loses_no_request_and_keeps_old_buttons(make_bot):
    bot = make_bot("lyrics")
    member = Member(bot)
    topic = member.say("topics").items[1]
    retraining = threading.Thread(
        target=training.train, args=(bot.library, ENGINES["lyrics"]), kwargs={"seed": 9}
    )
    retraining.start()
    replies = []
    while retraining.is_alive():
        replies.append(member.say("push a phrase about rain"))
    clicked = member.click(topic.button)
    rows = list(Usage(bot.home.log, Selection()).rows())
    assert {reply.status for reply in replies} == {"ok"} and len(rows) == len(replies) + 2
    assert rows[0].model != rows[-1].model
    assert topic.label in clicked.title


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_gives_the_same_model(make_bot, monkeypatch):
    from distributed import LocalCluster, get_task_stream

    monkeypatch.setattr("engines.text.analyser._WORTH_A_PROCESS", 1000)
    bot = make_bot("novels")
    alone = bot.home.models.path("novels").read_bytes()
    for cached in bot.home.cache.glob("tokens-*"):
        cached.unlink()
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        cluster.get_client() as client,
        get_task_stream(client) as tasks,
    ):
        meguri("train", "novels", "--force", "--cluster", cluster.scheduler_address)
    assert len(tasks.data) >= 2
    assert bot.home.models.path("novels").read_bytes() == alone


def test_ctrl_c_during_the_first_run_prints_no_traceback(tmp_path):
    command = [sys.executable, "-m", "adapters.cli", "ask", "help"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as run:
        while run.poll() is None and not (tmp_path / "home" / "cache").exists():
            time.sleep(0.05)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate()[1]
    assert "Aborted" in said and "Traceback" not in said
