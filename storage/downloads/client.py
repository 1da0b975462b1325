"""Polite, resumable downloads into a cache."""

import contextlib
import email.utils
import hashlib
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import tenacity

from storage.errors import StorageError
from storage.readers.files import MAX_FILE_BYTES, MEGABYTE

DAY = 86_400.0
_ATTEMPTS = 6
_LONGEST_WAIT = 900.0
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
# Resuming counts the file's own bytes, so the server must not compress them on the way.
_HEADERS = {"User-Agent": "meguri (a self-hosted catalogue bot)", "Accept-Encoding": "identity"}


class DownloadFailed(StorageError):
    pass


class NotThere(DownloadFailed):
    pass


class _TryAgain(Exception):
    def __init__(self, cause: str, wait: float = 0.0) -> None:
        super().__init__(cause)
        self.wait = wait


_PASSING_ERRORS = (_TryAgain, httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError)


def _failure(state: tenacity.RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


class Downloader:
    """`mirror` takes the place of every address's scheme and host."""

    def __init__(
        self,
        cache: Path,
        *,
        mirror: str | None = None,
        refresh: bool = False,
        interval: float = 1.0,
        timeout: float = 60.0,
        step: Callable[[str], None] = lambda doing: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.step = step  # is told how far the work has come
        self._cache = cache
        self._mirror = mirror
        self._stale_before = time.time() if refresh else 0.0
        self._interval = interval
        self._sleep = sleep
        self._last_request = -interval
        self._client = httpx.Client(headers=_HEADERS, timeout=timeout, follow_redirects=True)

    def close(self) -> None:
        self._client.close()

    def get(self, url: str, *, max_age: float = 30 * DAY, label: str = "") -> Path:
        """The cached file, downloaded first if it is missing or old. With a `label`, it reports progress."""
        if self._mirror is not None:
            url = self._mirror.rstrip("/") + httpx.URL(url).raw_path.decode()
        suffix = Path(url.partition("?")[0]).suffix if "?" not in url else ""
        path = self._cache / (hashlib.sha256(url.encode()).hexdigest()[:24] + suffix)
        if path.exists() and path.stat().st_mtime > max(time.time() - max_age, self._stale_before):
            return path
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            self._download_with_retries(url, path, label)
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise DownloadFailed(f"Cannot download {url}: {error}") from error
        return path

    def _download_with_retries(self, url: str, path: Path, label: str) -> None:
        def wait(state: tenacity.RetryCallState) -> float:
            return max(getattr(_failure(state), "wait", 0.0), 2.0 ** (state.attempt_number - 1))

        def give_up(state: tenacity.RetryCallState) -> None:
            when = f"in {wait(state) / 60:.0f} minutes" if wait(state) > _LONGEST_WAIT else "later"
            raise DownloadFailed(
                f"Cannot download {url}: {str(_failure(state)) or 'timed out'}. "
                f"Run the command again {when}; it carries on where it stopped."
            )

        for attempt in tenacity.Retrying(
            sleep=self._sleep,
            retry=tenacity.retry_if_exception_type(_PASSING_ERRORS),
            wait=wait,
            stop=lambda state: state.attempt_number == _ATTEMPTS or wait(state) > _LONGEST_WAIT,
            retry_error_callback=give_up,
        ):
            self._sleep(max(0.0, self._last_request + self._interval - time.monotonic()))
            with attempt:
                self._download(url, path, label)
            self._last_request = time.monotonic()

    def _download(self, url: str, path: Path, label: str) -> None:
        part, version = path.with_suffix(".part"), path.with_suffix(".version")
        have = part.stat().st_size if part.exists() and version.exists() else 0
        # If-Range makes the server start again if the file has changed since the first part came.
        headers = {"Range": f"bytes={have}-", "If-Range": version.read_text()} if have else {}
        with self._client.stream("GET", url, headers=headers) as response:
            is_rest = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
            if response.status_code in (206, 416) and not is_rest:
                part.unlink(missing_ok=True)
                raise _TryAgain("the server could not resume")
            _check_status(response, url)
            if response.status_code != 206:
                have = 0
                part.write_bytes(b"")
                _remember_version(response, version)
            length = response.headers.get("Content-Length", "")
            total = have + int(length) if length.isdigit() else None
            with part.open("ab") as file:
                for chunk in response.iter_bytes():
                    have += file.write(chunk)
                    if max(have, total or 0) > MAX_FILE_BYTES:
                        raise DownloadFailed(f"{url} is over the limit of {MAX_FILE_BYTES // MEGABYTE:,} MB.")
                    if label:
                        self.step(
                            f"{label}: {have / MEGABYTE:,.0f} MB" + (f", {have / total:.0%}" if total else "")
                        )
        part.replace(path)
        version.unlink(missing_ok=True)


def _remember_version(response: httpx.Response, path: Path) -> None:
    tag = response.headers.get("ETag", "")
    version = tag if tag.startswith('"') else response.headers.get("Last-Modified")
    path.unlink(missing_ok=True)
    if version and "Content-Encoding" not in response.headers:
        path.write_text(version)


def _check_status(response: httpx.Response, url: str) -> None:
    answer = f"the server answered {response.status_code} {response.reason_phrase}"
    if response.status_code in _PASSING_STATUSES:
        raise _TryAgain(answer, _seconds_to_wait(response.headers.get("Retry-After", "")))
    if not response.is_success:
        failure = NotThere if response.status_code in (404, 410) else DownloadFailed
        raise failure(f"Cannot download {url}: {answer}.")
    # No source sends a web page, and a proxy's notice must not be cached as the file.
    if response.headers.get("Content-Type", "").startswith("text/html") and "?" not in url:
        raise DownloadFailed(f"Cannot download {url}: a web page came instead of the file.")


def _seconds_to_wait(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    with contextlib.suppress(ValueError):
        return float(retry_after)
    with contextlib.suppress(ValueError):
        return email.utils.parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0.0
