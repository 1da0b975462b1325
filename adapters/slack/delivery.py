"""One answer on Slack: its sign of work, its files and its pages."""

import asyncio
import contextlib
import logging
from collections.abc import Mapping

from adapters import layout
from adapters.dispatch import Answer
from adapters.responder import Responder
from adapters.slack import files
from adapters.slack.api import FAILURES, Api
from adapters.slack.blocks import Page, pages
from adapters.slack.manifest import ASSISTANT_SCOPE
from adapters.slack.posting import AS_WRITTEN, BlocksRefused, Message, NotPosted, Poster, ResponseUrl
from adapters.slack.text import escape
from bot.core.command import Command
from bot.core.locale import say
from bot.core.reply import File, Reply
from bot.core.request import Request

logger = logging.getLogger(__name__)

IMAGE_PAUSES = (0.0, 0.5, 1.0, 2.0)  # Slack can still refuse an image just after its scan
_SIGN_SECONDS = 3.0  # the longest that an answer waits for its sign of work
_LONGEST_SUMMARY = 1500


class Delivery(Responder):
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
        self._response_url = ResponseUrl(api, response_url)
        self._posted = [] if posted is None else posted  # the messages that answer this question so far
        self._lang = lang  # of the sign of work
        self._asker = asker  # the member's name, where the channel did not see the question
        self._placeholder = ""

    async def show_work(self) -> None:
        """A thread has a status line. Elsewhere it takes a message, which nobody else sees."""
        request = self._request
        note: Message = {"text": say(self._lang, "platforms.working"), **AS_WRITTEN}
        with contextlib.suppress(NotPosted, *FAILURES):
            async with asyncio.timeout(_SIGN_SECONDS):
                if request.thread:
                    await self._set_status(is_working=True)
                elif self._response_url.uses_left:
                    await self._response_url.send(
                        note | {"response_type": "ephemeral", "replace_original": False}
                    )
                elif request.private and not self._posted:
                    sent = await self._api.signs.chat_postMessage(channel=request.channel, **note)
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
        api, request, reply, picture = self._api, self._request, answer.reply, answer.picture
        ephemeral = answer.discreet and not request.private
        private_files = [reply.file] if reply.file else []
        if picture and ephemeral:  # no upload is ephemeral
            private_files.append(File(files.CHART, picture))
            picture = None
        if private_files:
            reply = await files.send_by_dm(api, request, reply, private_files)
        image = await files.upload_chart(api, reply, picture) if picture else None
        await self.settle()
        self._placeholder = ""  # the answer takes its place
        poster = Poster(
            api, request, self._response_url, [] if ephemeral else self._posted, ephemeral, reply.replaces
        )
        is_unseen = self._asker and not ephemeral
        asked = layout.asked(reply.lang, self._asker, request.text or "/meguri") if is_unseen else ""
        try:
            await self._send_pages(poster, reply, image, asked)
        except NotPosted as failure:
            logger.error("Slack: could not deliver a %s reply (%s).", reply.command, failure.code)
            return False
        await poster.delete_surplus()
        return True

    async def _send_pages(self, poster: Poster, reply: Reply, image: str | None, asked: str) -> None:
        """`image` is empty where a chart could not be uploaded."""
        *leading, last = pages(reply, self._commands, image or "", asked)
        for page in leading:
            await _send_page(poster, page)
        if image is None:
            await _send_page(poster, last)
        elif not image or not await _send_with_image(poster, last):
            without_chart = pages(layout.with_note(reply, "platforms.no_chart"), self._commands, asked=asked)
            for page in without_chart[len(leading) :]:
                await _send_page(poster, page)

    async def _set_status(self, is_working: bool) -> None:
        """Slack's current method is for agents alone. Any other app has only the deprecated one."""
        where = {"channel_id": self._request.channel, "thread_ts": self._request.thread}
        if ASSISTANT_SCOPE in self._api.scopes:
            method, status = "agents.sessions.setStatus", "processing" if is_working else "active"
        else:
            method = "assistant.threads.setStatus"
            status = say(self._lang, "platforms.status") if is_working else ""
        await self._api.signs.api_call(method, json=where | {"status": status})


def with_blocks(page: Page) -> Message:
    summary = page.text if len(page.text) <= _LONGEST_SUMMARY else page.text[:_LONGEST_SUMMARY] + "…"
    return {"text": escape(summary)} | ({"blocks": page.blocks} if page.blocks else {})


async def _send_page(poster: Poster, page: Page) -> None:
    try:
        await poster.post(with_blocks(page))
    except BlocksRefused:
        logger.warning("Slack: refused the blocks of a reply.")
        await poster.post({"text": escape(page.text)})


async def _send_with_image(poster: Poster, page: Page) -> bool:
    for pause in IMAGE_PAUSES:
        await asyncio.sleep(pause)
        with contextlib.suppress(BlocksRefused):
            await poster.post(with_blocks(page))
            return True
    return False
