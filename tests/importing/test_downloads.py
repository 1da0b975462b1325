import email.utils
import os
import time

import pytest

from storage.downloads.client import Downloader, DownloadFailed, NotThere

URL = "https://source.invalid/file.zip"
BODY = bytes(range(256)) * 40


def status(code, **headers):
    return lambda handler, body: handler.answer(
        code, b"", {k.replace("_", "-"): v for k, v in headers.items()}
    )


def cut_off(handler, body):
    handler.answer(200, body[:1000], {"Content-Length": len(body), "ETag": handler.tag(body)})


@pytest.fixture(autouse=True)
def served(site):
    site.files["/file.zip"] = BODY


def test_the_cache_answers_until_it_is_old(site, downloader):
    path = downloader.get(URL)
    assert downloader.get(URL).read_bytes() == BODY and len(site.requests) == 1
    os.utime(path, (1, 1))
    downloader.get(URL)
    assert len(site.requests) == 2


def test_requests_are_spaced_out(downloader, waits):
    downloader.get(URL)
    downloader.get(URL, max_age=-1)
    assert waits[0] == 0 < waits[1] <= 1


def test_retry_after_is_honoured(site, downloader, waits):
    date = email.utils.formatdate(time.time() + 300, usegmt=True)
    site.faults += [status(429, Retry_After=42), status(503, Retry_After=date), status(500)]
    assert downloader.get(URL).read_bytes() == BODY
    assert [wait for wait in waits if wait > 1] == [42, pytest.approx(300, abs=60), 4]


def test_a_broken_download_resumes_in_a_later_run(site, downloader):
    site.faults += [cut_off, status(503, Retry_After=7200)]
    with pytest.raises(DownloadFailed, match="in 120 minutes"):
        downloader.get(URL)
    assert downloader.get(URL).read_bytes() == BODY
    assert site.requests[-1][1]["Range"] == "bytes=1000-"


@pytest.mark.parametrize("then", [[], [status(416)]])
def test_a_file_that_changed_meanwhile_starts_again(site, downloader, then):
    site.faults += [lambda handler, body: cut_off(handler, body[::-1]), *then]
    assert downloader.get(URL).read_bytes() == BODY


def test_a_silent_server_times_out(site, tmp_path):
    site.faults += [lambda handler, body: handler.rfile.read(1)] * 6
    with pytest.raises(DownloadFailed, match="timed out"):
        Downloader(tmp_path, mirror=site.url, timeout=0.03, sleep=lambda _: None).get(URL)


@pytest.mark.parametrize(
    ("fault", "error", "message"),
    [
        (status(404), NotThere, "404"),
        (status(403), DownloadFailed, "403"),
        (status(200, Content_Type="text/html"), DownloadFailed, "a web page"),
    ],
)
def test_a_lasting_failure_is_neither_retried_nor_cached(site, downloader, fault, error, message):
    site.faults.append(fault)
    with pytest.raises(error, match=message):
        downloader.get(URL)
    assert downloader.get(URL).read_bytes() == BODY
