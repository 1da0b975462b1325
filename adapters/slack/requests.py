"""Slack's payloads as the bot's requests, and the answers back."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple

from adapters.dispatch import Answer
from adapters.platform import Platform
from adapters.responder import Responder, recent_answers
from adapters.slack import blocks
from adapters.slack.api import Api
from adapters.slack.delivery import Delivery
from adapters.slack.manifest import ASSISTANT_SCOPE
from adapters.slack.text import as_typed
from adapters.uploads import Upload
from bot.core.locale import language_of
from bot.core.reply import FORM_MARK
from bot.core.request import Request

Payload = Mapping[str, Any]

PLATFORM = "slack"
_MEMBERS_SUBTYPES = (None, "file_share", "thread_broadcast")
_OUT_OF_REACH = "platforms.out_of_reach"  # a bot may read files only in its own conversations


class Origin(NamedTuple):
    """Where something was asked. It travels with a form, whose submission does not say."""

    member: str
    channel: str
    thread: str = ""
    opens_thread: bool = False
    response_url: str = ""


class _Publication(Responder):
    """Shows an answer on the Home tab, which needs no sign of work."""

    def __init__(self, publish: Callable[[Answer], Awaitable[object]]) -> None:
        self._publish = publish

    async def show_work(self) -> None:
        pass

    async def send(self, answer: Answer) -> bool:
        if answer.reply.status == "ok":
            await self._publish(answer)
        return True


class Requests:
    def __init__(self, platform: Platform, api: Api, workspace: str, own_id: str) -> None:
        self._platform = platform
        self._bot = platform.bot
        self._api = api
        self._workspace = workspace
        self._own_id = own_id
        self._answers = recent_answers()

    async def message(self, body: Payload) -> None:
        event = _as_edited(body["event"])
        is_direct = event.get("channel_type") == "im"
        text = event.get("text") or ""
        is_members = "user" in event and not event.get("bot_id") and event.get("subtype") in _MEMBERS_SUBTYPES
        if not is_members or not (is_direct or event["type"] == "app_mention" or f"<@{self._own_id}" in text):
            return
        # Once it has replies, a message is its own thread's first.
        thread = event.get("thread_ts", event["ts"])
        opens_thread = thread == event["ts"] and not is_direct
        if is_direct and thread == event["ts"]:
            thread = ""
        # A retry, and the `message` twin of a mention, have these in common.
        question, edited = f"{event['channel']}:{event['ts']}", event.get("edited", {}).get("ts", "")
        shared, own = _shared_in(event), _files([event])
        await self._answer(
            Origin(event["user"], event["channel"], thread, opens_thread),
            await self._api.upload_of(own or _files(shared), "" if own else _OUT_OF_REACH),
            self._answers.setdefault(question, []),
            text=as_typed(text),
            quoted=_words(shared),
            private=is_direct,
            delivery=f"{question} {edited}".strip(),
        )

    async def command(self, body: Payload) -> None:
        origin = Origin(body["user_id"], body["channel_id"], response_url=body["response_url"])
        asker = (await self._api.profile(origin.member)).name or body.get("user_name") or origin.member
        text = as_typed(body.get("text", ""))
        await self._answer(origin, asker=asker, text=text, via="slash", delivery=_delivery(body))

    async def shortcut(self, body: Payload) -> None:
        messages = [body["message"], *_shared_in(body["message"])]
        await self._answer(
            await self._origin(body),
            await self._api.upload_of(_files(messages), _OUT_OF_REACH),
            quoted=_words(messages),
            via="shortcut",
            delivery=_delivery(body),
        )

    async def action(self, body: Payload) -> None:
        action, origin = body["actions"][0], await self._origin(body)
        value = (action.get("selected_option") or action).get("value")
        if not value:  # a menu was cleared
            return
        if action["action_id"].startswith(blocks.PICK):
            _, command, arg = action["action_id"].split(":")
            await self._answer(
                origin, command=command, args={arg: value}, via="slash", delivery=_delivery(body)
            )
        elif value.endswith(FORM_MARK):
            view = blocks.form(await self._language(origin.member), json.dumps([value, *origin]))
            await self._api.web.views_open(trigger_id=body["trigger_id"], view=view)
        else:
            await self._answer(origin, button=value, via="button", delivery=_delivery(body))

    async def submission(self, body: Payload) -> None:
        view = body["view"]
        key, *origin = json.loads(view["private_metadata"])
        text = view["state"]["values"][blocks.FORM][blocks.FORM].get("value") or ""
        await self._answer(Origin(*origin), button=key, text=text, via="button", delivery=view["id"])

    async def home(self, body: Payload) -> None:
        event = body["event"]
        if event.get("tab") == "home":
            await self._publish_help(event["user"], body["event_id"])
        elif event.get("tab") == "messages" and ASSISTANT_SCOPE in self._api.scopes:
            await self._suggest_prompts(event["user"], event["channel"])

    async def assistant_thread(self, body: Payload) -> None:
        """Only an app with the older `assistant_view` gets this event."""
        thread = body["event"]["assistant_thread"]
        await self._suggest_prompts(thread["user_id"], thread["channel_id"], thread["thread_ts"])

    async def suggestions(self, body: Payload) -> list[blocks.Block]:
        _, name, arg_name = body["action_id"].split(":")
        if name not in self._bot.commands or not (arg := self._bot.commands[name].arg(arg_name)):
            return []
        dispatcher = self._platform.dispatcher
        member = dispatcher.member(PLATFORM, body["user"]["id"])
        return blocks.options(await dispatcher.complete(member, arg.kind, body["value"]))

    async def _publish_help(self, member: str, delivery: str) -> None:
        async def publish(answer: Answer) -> None:
            await self._api.web.views_publish(
                user_id=member, view=blocks.home(answer.reply, self._bot.commands)
            )

        # A conversation of its own, so that a look at the tab does not change what "this" means.
        origin = Origin(member, "home")
        request = await self._request(origin, command="help", via="home", private=True, delivery=delivery)
        await self._platform.converse(request, _Publication(publish))

    async def _suggest_prompts(self, member: str, channel: str, thread: str | None = None) -> None:
        prompts = blocks.prompts(await self._language(member))
        await self._api.signs.assistant_threads_setSuggestedPrompts(
            channel_id=channel, thread_ts=thread, prompts=prompts
        )

    async def _language(self, member: str) -> str:
        return language_of((await self._api.profile(member)).locale) or self._bot.settings.language

    async def _origin(self, body: Payload) -> Origin:
        member = body["user"]["id"]
        if not body.get("channel"):  # the Home tab
            return Origin(member, await self._api.direct_channel(member))
        message = body.get("message", {})
        thread = body.get("container", {}).get("thread_ts") or message.get("thread_ts", "")
        if body["type"] == "message_action" and thread == message.get("ts"):  # seen in the channel
            thread = ""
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

    async def _answer(
        self,
        origin: Origin,
        upload: Upload | None = None,
        posted: list[str] | None = None,
        asker: str = "",
        **asked: Any,
    ) -> None:
        request = await self._request(origin, **asked)
        lang = self._platform.language(request)
        delivery = Delivery(self._api, self._bot.commands, request, origin.response_url, posted, lang, asker)
        await self._platform.converse(request, delivery, upload=upload)


def _as_edited(event: Payload) -> Payload:
    """An edited mention comes again as it is, and an edited direct message inside a `message_changed`."""
    message = event.get("message", {})
    is_reworded = "edited" in message and message.get("text") != event.get("previous_message", {}).get("text")
    if event.get("subtype") != "message_changed" or not is_reworded:  # a link's preview is a change too
        return event
    return {**message, "type": "message", **{key: event.get(key) for key in ("channel", "channel_type")}}


def _shared_in(message: Payload) -> list[Payload]:
    """The messages that it forwards or links to. Its other attachments are previews of web pages."""
    return [
        part for part in message.get("attachments", ()) if part.get("is_share") or part.get("is_msg_unfurl")
    ]


def _words(messages: Sequence[Payload]) -> str:
    return "\n\n".join(filter(None, (as_typed(message.get("text") or "") for message in messages)))


def _files(messages: Sequence[Payload]) -> list[Payload]:
    return [file for message in messages for file in message.get("files", ())]


def _delivery(body: Payload) -> str:
    return f"{body['trigger_id']} {body.get('response_url')}" if body.get("trigger_id") else ""
