import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.operations.importing import import_paths
from storage.catalogue import Catalogue
from storage.downloads.client import Downloader


@pytest.fixture
def catalogue(tmp_path):
    with contextlib.closing(Catalogue(tmp_path / "home" / "catalogue.db")) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture
def load(catalogue, write):
    """Writes a file and imports it."""
    return lambda kind, name, content, **options: import_paths(
        catalogue, kind, [write(name, content)], **options
    )


class Site(ThreadingHTTPServer):
    """Serves `files` by path on loopback. Each of `faults` answers one request in their place."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, [], []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        path, _, query = self.path.partition("?")
        body = self.server.files.get(path)
        if self.server.faults:
            self.server.faults.pop(0)(self, body)
        elif body is None:
            self.answer(404)
        elif callable(body):
            self.answer(200, body(query))
        elif self.headers["If-Range"] == self.tag(body):
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            self.answer(206, body[start:], {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}"})
        else:
            self.answer(200, body, {"ETag": self.tag(body)})

    def tag(self, body):
        return f'"{hash(body)}"'

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits():
    return []


@pytest.fixture
def downloader(site, waits, tmp_path):
    with contextlib.closing(Downloader(tmp_path / "cache", mirror=site.url, sleep=waits.append)) as opened:
        yield opened
