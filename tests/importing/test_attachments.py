import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from bot.attachments import AttachmentReader
from bot.core.errors import Unanswerable
from bot.core.request import Attachment
from tests.importing.making import epub, word_file, zipped


def test_ebooks_are_read_and_a_swollen_archive_is_refused_as_too_large():
    reader = AttachmentReader()
    assert reader.text(Attachment("a.epub", epub({"a.xhtml": "<p>Hoot.</p>"}))) == "Hoot."
    assert reader.text(Attachment("a.docx", word_file("<w:r><w:t>Hoot.</w:t></w:r>"))) == "Hoot."
    with pytest.raises(Unanswerable) as refusal:
        reader.text(Attachment("a.zip", zipped({"a.txt": bytes(65 << 20)})))
    assert (refusal.value.status, refusal.value.key) == ("refused", "attachment.unpacks_too_large")
    reader.close()


READING = """
import gzip, sys
from bot.attachments import AttachmentReader
from bot.core.request import Attachment
reader = AttachmentReader()
print(reader.text(Attachment("a.txt.gz", gzip.compress(b"read"))), flush=True)
sys.stdin.read()
"""


def test_the_reading_process_ends_when_the_bot_is_killed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", READING], cwd=Path(__file__).parents[2], **pipes) as bot:
        assert bot.stdout.readline() == b"read\n"
        assert psutil.Process(bot.pid).children()
        bot.kill()
        # The children share its output, which therefore ends only when they have all gone.
        assert bot.communicate(timeout=30)[0] == b""
