"""Posts the daily phrases, and tells whoever set one when it cannot arrive."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from adapters.dispatch import Answer
from bot.bot import log_failure
from bot.core.locale import say
from bot.core.reply import Line, Reply
from bot.core.request import Request
from storage.schedules import Schedules

if TYPE_CHECKING:
    from adapters.platform import Platform

logger = logging.getLogger(__name__)


class DailyPhrases:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        self._name = platform.name
        self._dispatcher = platform.dispatcher
        self._chore = platform.dispatcher.chore
        self._schedules = Schedules(platform.bot.home.state)

    async def confirm(self, request: Request, promise: Answer) -> Answer:
        """The member's answer. A command works even where the bot may not post, so its promise is
        posted the way that the phrases will be, and is withdrawn if that fails."""
        lang, answer = promise.reply.lang, promise
        if request.via != "sentence":
            if not await self._post(request, promise):
                await self._chore(lambda: self._schedules.remove(self._name, request.channel))
                return _in_private(lang, f"platforms.daily.{self._name}")
            answer = _in_private(lang, "platforms.daily.set")
        try:
            notify = await self._platform.direct_channel(request.member)
            owner = self._platform.bot.home.member(self._name, request.member)
            await self._chore(lambda: self._schedules.own(self._name, request.channel, owner, notify))
        except Exception as error:  # the phrases will come all the same
            log_failure("Noting a daily phrase's owner", error)
        return answer

    async def post_what_is_due(self) -> None:
        for request in await self._chore(lambda: self._platform.bot.due_requests(self._name)):
            self._platform.spawn(self._post_or_report(request))

    async def _post_or_report(self, request: Request) -> None:
        problem = await self._post_phrase(request)
        if problem:
            logger.warning("%s: no daily phrase in %s (%s).", self._name.title(), request.channel, problem)
        failing = problem is not None
        if notify := await self._chore(lambda: self._schedules.report(self._name, request.channel, failing)):
            reply = self._platform.notice(request, f"platforms.daily.{problem}")
            address = self._platform.address_of(request.workspace, request.channel)
            link = Line(say(reply.lang, "platforms.daily.channel"), url=address)
            await self._platform.post(notify, Answer(Reply(lines=(*reply.lines, link), lang=reply.lang)))

    async def _post_phrase(self, request: Request) -> str | None:
        """What kept it from arriving."""
        is_allowed = self._dispatcher.allows_channel(request, await self._platform.parent_of(request.channel))
        if not is_allowed or not await self._platform.admits("", request.workspace):
            return "switched_off"
        answer = await self._dispatcher.answer(self._dispatcher.member(self._name, ""), request)
        if answer is None or answer.reply.status != "ok" or answer.reply.private:
            return "no_phrase"
        return None if await self._post(request, answer) else "no_access"

    async def _post(self, request: Request, answer: Answer) -> bool:
        try:
            return await self._platform.post(request.channel, answer)
        except Exception as error:
            log_failure("A daily phrase", error)
            return False


def _in_private(lang: str, key: str) -> Answer:
    return Answer(Reply(lines=(Line(say(lang, key)),), lang=lang, private=True), discreet=True)
