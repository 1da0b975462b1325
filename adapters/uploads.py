"""A file that a member attached, while it is still on the platform's servers."""

import mimetypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import aiohttp

from bot.core.request import LARGEST_ATTACHMENT, Attachment

_PATIENCE = aiohttp.ClientTimeout(total=60)
_MEDIA = ("image/", "audio/", "video/")


def likeliest_text(names: Sequence[str]) -> int:
    """Of a message's files, the place of the first that is no picture, sound or film."""
    kinds = (mimetypes.guess_type(name)[0] or "" for name in names)
    return next((place for place, kind in enumerate(kinds) if not kind.startswith(_MEDIA)), 0)


@dataclass(frozen=True)
class Upload:
    session: aiohttp.ClientSession
    name: str
    size: int  # as the platform states it
    url: str = field(repr=False)  # empty where there is no address to trust
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    among: int = 1  # how many files its message has
    remedy: str = ""  # the locale key of what to try if it cannot be fetched

    async def fetch(self) -> Attachment:
        if self.size > LARGEST_ATTACHMENT:
            return Attachment(self.name, problem="too_large")
        try:
            async with self.session.get(
                self.url, headers=self.headers, proxy=self.proxy, timeout=_PATIENCE
            ) as response:
                if response.status == 200 and not self._is_login_page(response):
                    return await self._read(response)
        except (aiohttp.ClientError, TimeoutError):
            pass
        return Attachment(self.name, problem="download_failed")

    def _is_login_page(self, response: aiohttp.ClientResponse) -> bool:
        """Slack answers a token that may not read files with its login page, and status 200."""
        is_the_page_attached = self.name.lower().endswith((".html", ".htm")) and not response.history
        return response.content_type == "text/html" and not is_the_page_attached

    async def _read(self, response: aiohttp.ClientResponse) -> Attachment:
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            if len(data) > LARGEST_ATTACHMENT:
                return Attachment(self.name, problem="too_large")
        return Attachment(self.name, bytes(data))
