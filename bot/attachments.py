"""An attachment's text. Large files are read in another process, so that they delay nobody."""

import multiprocessing
import threading
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from bot.core.errors import Unanswerable
from bot.core.request import LARGEST_ATTACHMENT, Attachment
from bot.operations.processes import follow_parent
from engines.text.script import sample_across
from storage.errors import TooLarge, UnreadableFile

LONGEST_TEXT = 100_000
_READ_IN_PLACE = 1_000_000
_ARCHIVES = (b"PK", b"\x1f\x8b")  # small ones can unpack to a great deal


def _read(name: str, data: bytes) -> str:
    from storage.readers.attachments import read_attachment

    return sample_across(read_attachment(name, data), LONGEST_TEXT)


class AttachmentReader:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()

    def text(self, attachment: Attachment) -> str:
        name, data = attachment.name, attachment.data
        if attachment.problem == "too_large" or len(data) > LARGEST_ATTACHMENT:
            raise Unanswerable("refused", "attachment.too_large", megabytes=LARGEST_ATTACHMENT >> 20)
        if attachment.problem:
            raise Unanswerable("error", "attachment.download_failed", name=name)
        try:
            if len(data) <= _READ_IN_PLACE and not data.startswith(_ARCHIVES):
                return _read(name, data)
            return self._workers().submit(_read, name, data).result()
        except TooLarge as error:
            raise Unanswerable("refused", "attachment.unpacks_too_large", name=name) from error
        except UnreadableFile as error:
            raise Unanswerable("error", "attachment.unreadable", name=name) from error
        except BrokenExecutor:
            self.close()
            raise

    def _workers(self) -> ProcessPoolExecutor:
        with self._lock:
            if self._pool is None:
                self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), follow_parent)
            return self._pool

    def close(self) -> None:
        with self._lock:
            if self._pool is not None:
                self._pool.shutdown()
                self._pool = None
