"""Sends charts and files to Slack."""

import asyncio
import contextlib
import logging

from adapters.layout import clip, with_note
from adapters.slack.api import FAILURES, Api, error_code
from bot.core.reply import File, Reply
from bot.core.request import Request

logger = logging.getLogger(__name__)

CHART = "chart.png"
SCAN_PAUSES = (0.0, 0.3, 0.5, 1.0, 1.0, 2.0, 3.0, 4.0)
_LONGEST_ALT = 500


def alt_text(reply: Reply) -> str | None:
    return clip(reply.chart.alt, _LONGEST_ALT) if reply.chart else None


async def send_by_dm(api: Api, request: Request, reply: Reply, files: list[File]) -> Reply:
    """The reply, saying where its files went."""
    try:
        channel = await api.direct_channel(request.member)
        thread = request.thread if channel == request.channel else ""
        for file in files:
            await api.web.files_upload_v2(
                channel=channel,
                thread_ts=thread or None,
                filename=file.name,
                content=file.data,
                alt_txt=alt_text(reply) if file.name == CHART else None,
            )
    except FAILURES as error:
        logger.warning("Slack: could not send a file (%s).", error_code(error))
        return with_note(reply, "platforms.no_attachment")
    return reply if request.private else with_note(reply, "platforms.sent_by_dm")


async def upload_chart(api: Api, reply: Reply, picture: bytes) -> str:
    """Its id, once Slack has scanned it. It is shared with no channel, so that it needs no membership."""
    try:
        uploaded = await api.web.files_upload_v2(filename=CHART, content=picture, alt_txt=alt_text(reply))
    except FAILURES as error:
        logger.warning("Slack: could not upload a chart (%s).", error_code(error))
        return ""
    file = str(uploaded["files"][0]["id"])
    with contextlib.suppress(*FAILURES):
        for pause in SCAN_PAUSES:
            await asyncio.sleep(pause)
            details = (await api.signs.files_info(file=file))["file"] or {}
            if details.get("mimetype") != "":  # it is empty until the scan is done
                break
    return file
