"""Slack's payloads as the bot's requests, and the answers back."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from adapters.dispatch import Answer, Dispatcher
from adapters.slack import blocks
from adapters.slack.api import Api
from adapters.slack.delivery import Delivery
from adapters.slack.text import as_typed
from adapters.uploads import Upload
from bot.core.locale import language_of
from bot.core.reply import FORM_MARK
from bot.core.request import Request

Payload = Mapping[str, Any]

PLATFORM = "slack"
_MEMBERS_SUBTYPES = (None, "file_share", "thread_broadcast")


class Origin(NamedTuple):
    """Where something was asked. It travels with a form, whose submission does not say."""

    member: str
    channel: str
    thread: str = ""
    opens_thread: bool = False
    response_url: str = ""


class Requests:
    def __init__(self, dispatcher: Dispatcher, api: Api, workspace: str, own_id: str) -> None:
        self._dispatcher = dispatcher
        self._bot = dispatcher.bot
        self._api = api
        self._workspace = workspace
        self._own_id = own_id

    async def message(self, body: Payload) -> None:
        event = body["event"]
        is_direct = event.get("channel_type") == "im"
        text = event.get("text") or ""
        is_members = "user" in event and not event.get("bot_id") and event.get("subtype") in _MEMBERS_SUBTYPES
        if not is_members or not (is_direct or event["type"] == "app_mention" or f"<@{self._own_id}" in text):
            return
        opens_thread = not is_direct and "thread_ts" not in event
        thread = event["ts"] if opens_thread else event.get("thread_ts", "")
        await self._answer(
            Origin(event["user"], event["channel"], thread, opens_thread),
            await self._api.upload_of(event),
            text=as_typed(text),
            private=is_direct,
            # A retry, and the `message` twin of a mention, have these in common.
            delivery=f"{event['channel']}:{event['ts']}",
        )

    async def command(self, body: Payload) -> None:
        origin = Origin(body["user_id"], body["channel_id"], response_url=body["response_url"])
        await self._answer(origin, text=as_typed(body.get("text", "")), via="slash", delivery=_delivery(body))

    async def shortcut(self, body: Payload) -> None:
        message = body["message"]
        await self._answer(
            await self._origin(body),
            await self._api.upload_of(message),
            quoted=as_typed(message.get("text") or ""),
            via="shortcut",
            delivery=_delivery(body),
        )

    async def action(self, body: Payload) -> None:
        action, origin = body["actions"][0], await self._origin(body)
        key = action.get("value", "")
        if action["action_id"].startswith(blocks.PICK):
            _, command, arg = action["action_id"].split(":")
            if picked := action.get("selected_option"):
                args = {arg: picked["value"]}
                await self._answer(origin, command=command, args=args, via="slash", delivery=_delivery(body))
        elif key.endswith(FORM_MARK):
            lang = language_of((await self._api.profile(origin.member)).locale) or self._bot.settings.language
            view = blocks.form(lang, json.dumps([key, *origin]))
            await self._api.web.views_open(trigger_id=body["trigger_id"], view=view)
        else:
            await self._answer(origin, button=key, via="button", delivery=_delivery(body))

    async def submission(self, body: Payload) -> None:
        view = body["view"]
        key, *origin = json.loads(view["private_metadata"])
        text = view["state"]["values"][blocks.FORM][blocks.FORM].get("value") or ""
        await self._answer(Origin(*origin), button=key, text=text, via="button", delivery=view["id"])

    async def home(self, body: Payload) -> None:
        event = body["event"]
        if event.get("tab") != "home":
            return
        # A conversation of its own, so that a look at the tab does not change what "this" means.
        origin = Origin(event["user"], "home")
        request = await self._request(
            origin, command="help", via="home", private=True, delivery=body["event_id"]
        )
        if (answer := await self._dispatcher.answer(request)) and answer.reply.status == "ok":
            view = blocks.home(answer.reply, self._bot.commands)
            await self._api.web.views_publish(user_id=origin.member, view=view)

    async def suggestions(self, body: Payload) -> list[blocks.Block]:
        _, name, arg_name = body["action_id"].split(":")
        arg = self._bot.commands[name].arg(arg_name) if name in self._bot.commands else None
        return blocks.options(await self._dispatcher.complete(arg.kind, body["value"])) if arg else []

    async def deliver(self, request: Request, answer: Answer, response_url: str = "") -> None:
        await Delivery(self._api, self._bot.commands, request, answer, response_url).send()

    async def _origin(self, body: Payload) -> Origin:
        member = body["user"]["id"]
        if not body.get("channel"):  # the Home tab
            return Origin(member, await self._api.direct_channel(member))
        thread = body.get("container", {}).get("thread_ts") or body.get("message", {}).get("thread_ts", "")
        return Origin(member, body["channel"]["id"], thread, response_url=body.get("response_url", ""))

    async def _request(self, origin: Origin, private: bool = False, **asked: Any) -> Request:
        profile = await self._api.profile(origin.member)
        return Request(
            PLATFORM,
            origin.member,
            workspace=self._workspace,
            channel=origin.channel,
            thread=origin.thread,
            opens_thread=origin.opens_thread,
            private=private or await self._api.is_alone_with(origin.member, origin.channel),
            admin=profile.admin,
            locale=profile.locale,
            **asked,
        )

    async def _answer(self, origin: Origin, upload: Upload | None = None, **asked: Any) -> None:
        request = await self._request(origin, **asked)
        if answer := await self._dispatcher.answer(request, upload=upload):
            await self.deliver(request, answer, origin.response_url)


def _delivery(body: Payload) -> str:
    return f"{body['trigger_id']} {body.get('response_url')}" if body.get("trigger_id") else ""
