"""Gets one answer to Slack by the first way that works, and never to more eyes than it is meant for."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

from slack_sdk.errors import SlackApiError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from adapters.dispatch import Answer
from adapters.layout import with_note
from adapters.slack.api import FAILURES, Api, error_code
from adapters.slack.blocks import Page, pages
from adapters.slack.text import escape
from bot.core.command import Command
from bot.core.reply import File, Reply
from bot.core.request import Request

logger = logging.getLogger(__name__)

IMAGE_PAUSES = (0.0, 0.5, 1.0, 2.0)  # Slack refuses an image until it has processed the upload
_RESPONSE_URL_USES = 5
_LONGEST_SUMMARY = 1500
_BAD_BLOCKS = ("invalid_blocks", "msg_blocks_too_long")
_PERHAPS_POSTED = ("internal_error", "fatal_error")


class _BlocksRefused(Exception):
    pass


class Delivery:
    def __init__(
        self, api: Api, commands: Mapping[str, Command], request: Request, answer: Answer, response_url: str
    ) -> None:
        self._api = api
        self._commands = commands
        self._request = request
        self._answer = answer
        self._response_url = response_url
        self._uses_left = _RESPONSE_URL_USES if response_url else 0
        self._ephemeral = answer.discreet and not request.private
        self._replaces = answer.reply.replaces

    async def send(self) -> None:
        reply, picture = self._answer.reply, self._answer.picture
        private_files = [reply.file] if reply.file else []
        if picture and self._ephemeral:  # no upload is ephemeral
            private_files.append(File("chart.png", picture))
            picture = None
        if private_files:
            reply = await self._send_by_dm(reply, private_files)
        image = await self._upload(picture) if picture else ""
        *leading, last = pages(reply, self._commands, image)
        for page in leading:
            await self._send_page(page)
        if image and await self._send_with_image(last):
            return
        if picture:
            *again, last = pages(with_note(reply, "platforms.no_chart"), self._commands)
            for page in again[len(leading) :]:
                await self._send_page(page)
        await self._send_page(last)

    async def _send_by_dm(self, reply: Reply, files: list[File]) -> Reply:
        """The reply, saying where its files went."""
        try:
            channel = await self._api.direct_channel(self._request.member)
            for file in files:
                await self._api.web.files_upload_v2(channel=channel, filename=file.name, content=file.data)
        except FAILURES as error:
            logger.warning("Slack: could not send a file (%s).", error_code(error))
            return with_note(reply, "platforms.no_attachment")
        return reply if self._request.private else with_note(reply, "platforms.sent_by_dm")

    async def _upload(self, picture: bytes) -> str:
        """Shared with no channel, so that it needs no membership."""
        try:
            uploaded = await self._api.web.files_upload_v2(filename="chart.png", content=picture)
        except FAILURES as error:
            logger.warning("Slack: could not upload a chart (%s).", error_code(error))
            return ""
        return str(uploaded["files"][0]["id"])

    async def _send_with_image(self, page: Page) -> bool:
        for pause in IMAGE_PAUSES:
            await asyncio.sleep(pause)
            try:
                await self._post(with_blocks(page))
            except _BlocksRefused:
                continue
            return True
        return False

    async def _send_page(self, page: Page) -> None:
        try:
            await self._post(with_blocks(page))
        except _BlocksRefused:
            logger.warning("Slack: refused the blocks of a %s reply.", self._answer.reply.command)
            await self._post({"text": escape(page.text)})

    async def _post(self, content: dict[str, Any]) -> None:
        message = {**content, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        ways = [self._respond] if self._uses_left else []
        ways += [self._post_in_channel] + [self._post_by_dm] * (self._request.via != "schedule")
        for way in ways:
            problem = await way(message)
            if problem in _BAD_BLOCKS and "blocks" in message:
                raise _BlocksRefused
            if not problem:
                self._replaces = False
                return
            if problem in _PERHAPS_POSTED:
                break
        logger.error("Slack: could not deliver a %s reply (%s).", self._answer.reply.command, problem)

    async def _respond(self, message: dict[str, Any]) -> str:
        """Each way gives Slack's word for what went wrong, or nothing."""
        self._uses_left -= 1
        body = message | {
            "response_type": "ephemeral" if self._ephemeral else "in_channel",
            "replace_original": self._replaces,
        }
        hook = AsyncWebhookClient(
            self._response_url, session=self._api.session, retry_handlers=self._api.retries
        )
        response = await hook.send_dict(body if self._replaces else body | self._thread())
        if response.status_code == 200 and '"error"' not in response.body:
            return ""
        return next((code for code in _BAD_BLOCKS + _PERHAPS_POSTED if code in response.body), "response_url")

    async def _post_in_channel(self, message: dict[str, Any]) -> str:
        message = message | self._thread() | {"channel": self._request.channel}
        if self._ephemeral:
            return await self._call("chat.postEphemeral", message | {"user": self._request.member})
        return await self._call("chat.postMessage", message)

    async def _post_by_dm(self, message: dict[str, Any]) -> str:
        return await self._call("chat.postMessage", message | {"channel": self._request.member})

    async def _call(self, method: str, message: dict[str, Any]) -> str:
        try:
            await self._api.web.api_call(method, json=message)
        except SlackApiError as error:
            return error_code(error)
        return ""

    def _thread(self) -> dict[str, str]:
        # An ephemeral message is never shown in a thread that has no replies yet.
        unseen = self._ephemeral and self._request.opens_thread
        return {"thread_ts": self._request.thread} if self._request.thread and not unseen else {}


def with_blocks(page: Page) -> dict[str, Any]:
    summary = page.text if len(page.text) <= _LONGEST_SUMMARY else page.text[:_LONGEST_SUMMARY] + "…"
    return {"text": escape(summary)} | ({"blocks": page.blocks} if page.blocks else {})
