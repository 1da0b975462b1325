"""Gets a message to Slack by the first way that works, once, and to no more eyes than it is meant for."""

import contextlib
import secrets
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.network import retried
from adapters.slack.api import FAILURES, Api, error_code
from bot.core.request import Request

Message = dict[str, Any]

AS_WRITTEN = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
_RESPONSE_URL_USES = 5
_MESSAGES_CHECKED = 15
_CHANNEL_HISTORY = ("channels:history", "groups:history")  # the manifest asks for neither
_BAD_BLOCKS = ("invalid_blocks", "msg_blocks_too_long")
_PERHAPS_POSTED = ("internal_error", "fatal_error")


class NotPosted(Exception):
    def __init__(self, code: str, is_transient: bool = False) -> None:
        self.code = code  # Slack's word for what went wrong
        self.is_transient = is_transient or code in _PERHAPS_POSTED


class BlocksRefused(Exception):
    pass


class ResponseUrl:
    """What a command or a click brings with it: a few posts that need no membership."""

    def __init__(self, api: Api, url: str) -> None:
        self.uses_left = _RESPONSE_URL_USES if url else 0
        self._api = api
        self._url = url

    async def send(self, body: Message) -> None:
        if not self.uses_left:
            raise NotPosted("used_url")
        self.uses_left -= 1
        api = self._api
        hook = AsyncWebhookClient(self._url, session=api.session, retry_handlers=api.posts.retry_handlers)
        try:
            response = await hook.send_dict(body)
        except FAILURES as error:
            raise NotPosted(error_code(error), is_transient=True) from None
        if response.status_code != 200 or '"error"' in response.body:
            code = next(
                (code for code in _BAD_BLOCKS + _PERHAPS_POSTED if code in response.body), "response_url"
            )
            raise NotPosted(code, is_transient=response.status_code >= 500 and code not in _BAD_BLOCKS)


class Poster:
    """Posts one answer's messages. It rewrites those in `posted` first, and keeps that list up to date."""

    def __init__(
        self,
        api: Api,
        request: Request,
        response_url: ResponseUrl,
        posted: list[str],
        ephemeral: bool,
        replaces: bool,
    ) -> None:
        self._api = api
        self._request = request
        self._response_url = response_url
        self._posted, self._earlier = posted, posted.copy()
        self._ephemeral = ephemeral
        self._replaces = replaces  # the message that was clicked
        # An ephemeral message is never shown in a thread that has no replies yet.
        is_in_thread = request.thread and not (ephemeral and request.opens_thread)
        self._thread = {"thread_ts": request.thread} if is_in_thread else {}
        posted.clear()

    async def post(self, content: Message) -> None:
        message: Message = content | AS_WRITTEN
        mark = secrets.token_hex(8)  # by which the post can be told from any other
        if blocks := message.get("blocks"):
            message["blocks"] = [*blocks[:-1], {"block_id": mark} | blocks[-1]]
        find = partial(self._find, mark if blocks else "")
        ways = self._ways()
        for way in ways:
            is_safe_to_repeat = way == self._rewrite or (way == self._respond and self._replaces)
            try:
                timestamp = await retried(
                    partial(way, message), _is_transient, None if is_safe_to_repeat else find
                )
            except NotPosted as error:
                if error.code in _BAD_BLOCKS and blocks:
                    raise BlocksRefused from None
                if error.code in _PERHAPS_POSTED or way == ways[-1]:
                    raise
            else:
                if timestamp and way != self._post_by_dm:
                    self._posted.append(timestamp)
                self._replaces = False
                return

    async def delete_surplus(self) -> None:
        """The earlier messages that the answer did not need."""
        for timestamp in self._earlier:
            with contextlib.suppress(*FAILURES):
                await self._api.web.chat_delete(channel=self._request.channel, ts=timestamp)

    def _ways(self) -> list[Callable[[Message], Awaitable[str]]]:
        """Each gives the message's timestamp, if Slack tells it."""
        ways: list[Callable[[Message], Awaitable[str]]] = [self._post_in_channel]
        if self._response_url.uses_left:
            # Through a response_url, only a message for the whole channel can go to a thread.
            leaves_thread = self._ephemeral and self._thread and not self._replaces
            ways.insert(1 if leaves_thread else 0, self._respond)
        if self._earlier:
            ways.insert(0, self._rewrite)
        return ways if self._request.via == "schedule" else [*ways, self._post_by_dm]

    async def _find(self, mark: str, error: Exception) -> str | None:
        """The post that seemed to fail, where the bot may read the conversation. No history is ephemeral."""
        request, web = self._request, self._api.signs
        may_read = request.private or not self._api.scopes.isdisjoint(_CHANNEL_HISTORY)
        if mark and may_read and not self._ephemeral:
            with contextlib.suppress(*FAILURES):
                if request.thread:
                    history = await web.conversations_replies(channel=request.channel, ts=request.thread)
                else:
                    history = await web.conversations_history(
                        channel=request.channel, limit=_MESSAGES_CHECKED
                    )
                for message in history["messages"] or ():
                    if any(block.get("block_id") == mark for block in message.get("blocks", ())):
                        return str(message["ts"])
                return None
        if isinstance(error, NotPosted) and error.code in _PERHAPS_POSTED:
            raise error
        return None

    async def _rewrite(self, message: Message) -> str:
        where = {"channel": self._request.channel, "ts": self._earlier[0]}
        await self._call("chat.update", {"blocks": []} | message | where)
        return self._earlier.pop(0)

    async def _respond(self, message: Message) -> str:
        body = message | {
            "response_type": "ephemeral" if self._ephemeral else "in_channel",
            "replace_original": self._replaces,
        }
        await self._response_url.send(body if self._replaces else body | self._thread)
        return ""

    async def _post_in_channel(self, message: Message) -> str:
        message = message | self._thread | {"channel": self._request.channel}
        if self._ephemeral:
            return await self._call("chat.postEphemeral", message | {"user": self._request.member})
        return await self._call("chat.postMessage", message)

    async def _post_by_dm(self, message: Message) -> str:
        return await self._call("chat.postMessage", message | {"channel": self._request.member})

    async def _call(self, method: str, message: Message) -> str:
        try:
            return str((await self._api.posts.api_call(method, json=message)).get("ts", ""))
        except SlackApiError as error:
            # The SDK gives aiohttp's own response where the body was no JSON.
            status = getattr(error.response, "status_code", None) or error.response.status
            raise NotPosted(error_code(error), is_transient=status >= 500) from None
        except FAILURES as error:
            raise NotPosted(error_code(error), is_transient=True) from None


def _is_transient(error: Exception) -> bool:
    return isinstance(error, NotPosted) and error.is_transient
