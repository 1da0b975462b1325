"""Gets one answer to Slack by the first way that works, once, and never to more eyes than it is meant for."""

import asyncio
import contextlib
import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters import layout
from adapters.dispatch import Answer
from adapters.layout import with_note
from adapters.network import persistently
from adapters.responder import Responder
from adapters.slack.api import FAILURES, Api, error_code
from adapters.slack.blocks import Page, pages
from adapters.slack.manifest import ASSISTANT_SCOPE
from adapters.slack.text import escape
from bot.core.command import Command
from bot.core.locale import say
from bot.core.reply import File, Reply
from bot.core.request import Request

logger = logging.getLogger(__name__)

Message = dict[str, Any]

PROCESSING_PAUSES = (0.3, 0.5, 1.0, 1.0, 2.0, 3.0, 4.0)  # while Slack scans an upload
IMAGE_PAUSES = (0.0, 0.5, 1.0, 2.0)  # and then, while it still refuses to show it
_RESPONSE_URL_USES = 5
_LONGEST_SUMMARY = 1500
_MESSAGES_CHECKED = 15
_SIGN_SECONDS = 3.0  # the longest that an answer waits for its sign of work
_BAD_BLOCKS = ("invalid_blocks", "msg_blocks_too_long")
_PERHAPS_POSTED = ("internal_error", "fatal_error")
_AS_WRITTEN = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


class _NotPosted(Exception):
    def __init__(self, code: str, is_transient: bool = False) -> None:
        self.code = code  # Slack's word for what went wrong
        self.is_transient = is_transient or code in _PERHAPS_POSTED


class _BlocksRefused(Exception):
    pass


class Delivery(Responder):
    """`posted` holds the timestamps of the messages that answer this question so far, which are rewritten."""

    def __init__(
        self,
        api: Api,
        commands: Mapping[str, Command],
        request: Request,
        response_url: str = "",
        posted: list[str] | None = None,
        lang: str = "en",
        asker: str = "",
    ) -> None:
        self._api = api
        self._commands = commands
        self._request = request
        self._response_url = response_url
        self._uses_left = _RESPONSE_URL_USES if response_url else 0
        self._posted = [] if posted is None else posted
        self._earlier: list[str] = []
        self._lang = lang  # of the sign of work
        self._asker = asker  # the member's name, where the channel did not see the question
        self._placeholder = ""
        self._ephemeral = self._replaces = False

    async def show_work(self) -> None:
        """A thread has a status line. Elsewhere it takes a message, which nobody else sees."""
        request = self._request
        message: Message = {"text": say(self._lang, "platforms.working"), **_AS_WRITTEN}
        with contextlib.suppress(_NotPosted, *FAILURES):
            async with asyncio.timeout(_SIGN_SECONDS):
                if request.thread:
                    await self._set_status(is_working=True)
                elif self._uses_left:
                    await self._to_response_url(
                        message | {"response_type": "ephemeral", "replace_original": False}
                    )
                elif request.private and not self._posted:
                    sent = await self._api.signs.chat_postMessage(channel=request.channel, **message)
                    self._placeholder = sent["ts"]
                    self._posted.append(self._placeholder)

    async def clear_work(self) -> None:
        with contextlib.suppress(*FAILURES):
            if self._request.thread:
                await self._set_status(is_working=False)
            elif self._placeholder in self._posted:
                self._posted.remove(self._placeholder)
                await self._api.web.chat_delete(channel=self._request.channel, ts=self._placeholder)

    async def send(self, answer: Answer) -> bool:
        reply, picture = answer.reply, answer.picture
        self._ephemeral = answer.discreet and not self._request.private
        self._replaces = reply.replaces
        private_files = [reply.file] if reply.file else []
        if picture and self._ephemeral:  # no upload is ephemeral
            private_files.append(File("chart.png", picture))
            picture = None
        if private_files:
            reply = await self._send_by_dm(reply, private_files)
        image = await self._upload(reply, picture) if picture else ""
        await self.settle()
        if not self._ephemeral:
            self._earlier, self._placeholder = self._posted.copy(), ""
            self._posted.clear()
        try:
            await self._send_pages(reply, image, has_picture=picture is not None)
        except _NotPosted as failure:
            logger.error("Slack: could not deliver a %s reply (%s).", reply.command, failure.code)
            return False
        for surplus in self._earlier:
            with contextlib.suppress(*FAILURES):
                await self._api.web.chat_delete(channel=self._request.channel, ts=surplus)
        return True

    async def _send_pages(self, reply: Reply, image: str, has_picture: bool) -> None:
        is_unseen = self._asker and not self._ephemeral
        asked = layout.asked(reply.lang, self._asker, self._request.text or "/meguri") if is_unseen else ""
        *leading, last = pages(reply, self._commands, image, asked)
        for page in leading:
            await self._send_page(page)
        if image and await self._send_with_image(last):
            return
        if has_picture:
            *again, last = pages(with_note(reply, "platforms.no_chart"), self._commands, asked=asked)
            for page in again[len(leading) :]:
                await self._send_page(page)
        await self._send_page(last)

    async def _send_by_dm(self, reply: Reply, files: list[File]) -> Reply:
        """The reply, saying where its files went."""
        try:
            channel = await self._api.direct_channel(self._request.member)
            thread = self._request.thread if channel == self._request.channel else ""
            for file in files:
                await self._api.web.files_upload_v2(
                    channel=channel,
                    thread_ts=thread or None,
                    filename=file.name,
                    content=file.data,
                    alt_txt=None if file is reply.file else _alt(reply),
                )
        except FAILURES as error:
            logger.warning("Slack: could not send a file (%s).", error_code(error))
            return with_note(reply, "platforms.no_attachment")
        return reply if self._request.private else with_note(reply, "platforms.sent_by_dm")

    async def _upload(self, reply: Reply, picture: bytes) -> str:
        """Shared with no channel, so that it needs no membership."""
        try:
            uploaded = await self._api.web.files_upload_v2(
                filename="chart.png", content=picture, alt_txt=_alt(reply)
            )
        except FAILURES as error:
            logger.warning("Slack: could not upload a chart (%s).", error_code(error))
            return ""
        file = uploaded["files"][0]
        with contextlib.suppress(*FAILURES):
            for pause in PROCESSING_PAUSES:
                if file.get("mimetype") != "":  # it is empty until the scan is done
                    break
                await asyncio.sleep(pause)
                file = (await self._api.signs.files_info(file=file["id"]))["file"]
        return str(file["id"])

    async def _send_with_image(self, page: Page) -> bool:
        for pause in IMAGE_PAUSES:
            await asyncio.sleep(pause)
            with contextlib.suppress(_BlocksRefused):
                await self._post(with_blocks(page))
                return True
        return False

    async def _send_page(self, page: Page) -> None:
        try:
            await self._post(with_blocks(page))
        except _BlocksRefused:
            logger.warning("Slack: refused the blocks of a reply.")
            await self._post({"text": escape(page.text)})

    async def _post(self, content: Message) -> None:
        message: Message = content | _AS_WRITTEN
        mark = secrets.token_hex(8)  # by which the post can be told from any other
        if blocks := message.get("blocks"):
            message["blocks"] = [*blocks[:-1], {"block_id": mark} | blocks[-1]]
        failure = _NotPosted("no_way")
        for way in self._ways():
            # A rewrite is safe to repeat, and an ephemeral message is in no history.
            may_double = way != self._rewrite and not (self._replaces and way == self._respond)
            find = partial(self._find, mark if blocks and not self._ephemeral else "") if may_double else None
            try:
                timestamp = await persistently(partial(way, message), _is_transient, find)
            except _NotPosted as error:
                if error.code in _BAD_BLOCKS and blocks:
                    raise _BlocksRefused from None
                failure = error
                if error.code in _PERHAPS_POSTED:
                    break
                continue
            if timestamp and way != self._post_by_dm:
                self._posted.append(timestamp)
            self._replaces = False
            return
        raise failure

    def _ways(self) -> list[Callable[[Message], Awaitable[str]]]:
        """Each gives the message's timestamp, if Slack tells it."""
        ways: list[Callable[[Message], Awaitable[str]]] = [self._post_in_channel]
        if self._uses_left:
            # Through a response_url, only a message for the whole channel can go to a thread.
            leaves_thread = self._ephemeral and self._thread() and not self._replaces
            ways.insert(1 if leaves_thread else 0, self._respond)
        if self._earlier:
            ways.insert(0, self._rewrite)
        return ways if self._request.via == "schedule" else [*ways, self._post_by_dm]

    async def _find(self, mark: str, error: Exception) -> str | None:
        """The post that seemed to fail. The manifest's scopes let the bot read direct messages alone."""
        request, web = self._request, self._api.signs
        if mark and (
            request.private or not self._api.scopes.isdisjoint(("channels:history", "groups:history"))
        ):
            with contextlib.suppress(*FAILURES):
                if request.thread:
                    history = await web.conversations_replies(channel=request.channel, ts=request.thread)
                else:
                    history = await web.conversations_history(
                        channel=request.channel, limit=_MESSAGES_CHECKED
                    )
                marked = (
                    m
                    for m in history["messages"]
                    if any(b.get("block_id") == mark for b in m.get("blocks", ()))
                )
                return next((str(message["ts"]) for message in marked), None)
        if isinstance(error, _NotPosted) and error.code in _PERHAPS_POSTED:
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
        await self._to_response_url(body if self._replaces else body | self._thread())
        return ""

    async def _post_in_channel(self, message: Message) -> str:
        message = message | self._thread() | {"channel": self._request.channel}
        if self._ephemeral:
            return await self._call("chat.postEphemeral", message | {"user": self._request.member})
        return await self._call("chat.postMessage", message)

    async def _post_by_dm(self, message: Message) -> str:
        return await self._call("chat.postMessage", message | {"channel": self._request.member})

    async def _to_response_url(self, body: Message) -> None:
        if not self._uses_left:
            raise _NotPosted("used_url")
        self._uses_left -= 1
        api = self._api
        hook = AsyncWebhookClient(
            self._response_url,
            session=api.session,
            proxy=api.posts.proxy,
            retry_handlers=api.posts.retry_handlers,
        )
        try:
            response = await hook.send_dict(body)
        except FAILURES as error:
            raise _NotPosted(error_code(error), is_transient=True) from None
        if response.status_code != 200 or '"error"' in response.body:
            code = next(
                (code for code in _BAD_BLOCKS + _PERHAPS_POSTED if code in response.body), "response_url"
            )
            raise _NotPosted(code, is_transient=response.status_code >= 500 and code not in _BAD_BLOCKS)

    async def _call(self, method: str, message: Message) -> str:
        try:
            return str((await self._api.posts.api_call(method, json=message)).get("ts", ""))
        except SlackApiError as error:
            status = getattr(error.response, "status_code", None) or error.response.status
            raise _NotPosted(error_code(error), is_transient=status >= 500) from None
        except FAILURES as error:
            raise _NotPosted(error_code(error), is_transient=True) from None

    async def _set_status(self, is_working: bool) -> None:
        """Slack's current method is for agents alone. Any other app has only the deprecated one."""
        where = {"channel_id": self._request.channel, "thread_ts": self._request.thread}
        if ASSISTANT_SCOPE in self._api.scopes:
            method, status = "agents.sessions.setStatus", "processing" if is_working else "active"
        else:
            method, status = (
                "assistant.threads.setStatus",
                say(self._lang, "platforms.status") if is_working else "",
            )
        await self._api.signs.api_call(method, json=where | {"status": status})

    def _thread(self) -> dict[str, str]:
        # An ephemeral message is never shown in a thread that has no replies yet.
        unseen = self._ephemeral and self._request.opens_thread
        return {"thread_ts": self._request.thread} if self._request.thread and not unseen else {}


def with_blocks(page: Page) -> Message:
    summary = page.text if len(page.text) <= _LONGEST_SUMMARY else page.text[:_LONGEST_SUMMARY] + "…"
    return {"text": escape(summary)} | ({"blocks": page.blocks} if page.blocks else {})


def _alt(reply: Reply) -> str | None:
    return layout.clip(reply.chart.alt, 500) if reply.chart else None


def _is_transient(error: Exception) -> bool:
    return isinstance(error, _NotPosted) and error.is_transient
