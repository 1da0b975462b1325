"""What both platforms need of the network: its proxy, retries, and lookups that are made once."""

import asyncio
import urllib.request
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from cachetools import TTLCache
from yarl import URL

T = TypeVar("T")

RETRY_PAUSES = (0.3, 1.0, 3.0)
_CACHE_SECONDS = 300.0
_MOST_CACHED = 10_000


def proxy_for(url: str) -> str | None:
    """HTTPS_PROXY or else HTTP_PROXY, as Slack's SDK reads them, unless NO_PROXY names the host."""
    proxies = urllib.request.getproxies()
    if urllib.request.proxy_bypass(URL(url).host or ""):
        return None
    return proxies.get("https") or proxies.get("http")


async def retried(
    call: Callable[[], Awaitable[T]],
    is_transient: Callable[[Exception], bool],
    find: Callable[[Exception], Awaitable[T | None]] | None = None,
) -> T:
    """For a call that is not safe to repeat, `find` looks for the result of one that only seemed to fail."""
    for pause in RETRY_PAUSES:
        try:
            return await call()
        except Exception as error:
            if not is_transient(error):
                raise
            await asyncio.sleep(pause)
            if find and (found := await find(error)) is not None:
                return found
    return await call()


class Lookups(Generic[T]):
    """One call for each key in a while, however many requests are waiting for it."""

    def __init__(self, look_up: Callable[[str], Awaitable[T]]) -> None:
        self._look_up = look_up
        self._known: TTLCache[str, asyncio.Future[T]] = TTLCache(_MOST_CACHED, _CACHE_SECONDS)

    async def of(self, key: str, patience: float | None = None) -> T:
        found = self._known.get(key)
        if found is None or (found.done() and found.exception()):
            found = self._known[key] = asyncio.ensure_future(self._look_up(key))
        return found.result() if found.done() else await asyncio.wait_for(asyncio.shield(found), patience)
