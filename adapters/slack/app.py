"""The Bolt app and its Socket Mode connection. Every listener acknowledges and returns at once."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from slack_bolt.adapter.socket_mode.async_handler import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.dispatch import Answer
from adapters.platform import Platform
from adapters.slack.api import Api, new_session
from adapters.slack.blocks import FORM
from adapters.slack.delivery import Delivery
from adapters.slack.manifest import SHORTCUT
from adapters.slack.requests import PLATFORM, Payload, Requests
from bot.core.request import Request

logger = logging.getLogger(__name__)

PING_SECONDS = 5.0  # also how soon a dead socket is noticed
_ANY = re.compile(".*")


class Slack(Platform):
    name = PLATFORM
    _socket: AsyncSocketModeHandler | None = None
    _api: Api
    _requests: Requests

    async def run(self) -> None:
        async with new_session() as session:
            api = self._api = Api(self.bot.settings, session)
            identity = await api.identity()
            # Asked for here because the SDK would retry a rejected token for ever.
            address = await api.socket_address()
            self._requests = Requests(self, api, identity["team_id"], identity["user_id"])
            app = self._app(api, identity)
            self._socket = AsyncSocketModeHandler(
                app, api.app_token, web_client=api.web, ping_interval=PING_SECONDS
            )
            self._socket.client.wss_uri = address
            forgetting = asyncio.create_task(_forget_addresses(self._socket))
            try:
                await self._socket.client.connect()  # type: ignore[no-untyped-call]
                logger.info("Slack: connected.")
                await asyncio.Future()
            finally:
                forgetting.cancel()
                await self._socket.client.close()  # type: ignore[no-untyped-call]
                await self.finish()

    async def is_connected(self) -> bool:
        return self._socket is not None and await self._socket.client.is_connected()

    async def post(self, channel: str, answer: Answer) -> bool:
        request = Request(PLATFORM, "", via="schedule", channel=channel)
        return await Delivery(self._api, self.bot.commands, request).send(answer)

    async def direct_channel(self, member: str) -> str:
        return await self._api.direct_channel(member)

    async def tell(self, member: str, answer: Answer) -> bool:
        """A member's id serves as a channel, which spares a call with a low rate limit."""
        return await self.post(member, answer)

    def address_of(self, workspace: str, channel: str) -> str:
        return f"https://slack.com/app_redirect?team={workspace}&channel={channel}"

    def _app(self, api: Api, identity: AsyncSlackResponse) -> AsyncApp:
        installation = AuthorizeResult.from_auth_test_response(auth_test_response=identity)

        async def authorize() -> AuthorizeResult:
            """Given a token instead, Bolt would call auth.test once for each request of a first burst."""
            return installation

        async def suggest(ack: AsyncAck, body: Payload) -> None:
            await ack(options=await self._requests.suggestions(body))

        async def uninstalled(body: Payload) -> None:
            await self.forget(identity["team_id"])

        app = AsyncApp(
            name="meguri",
            logger=_bolt_logger(),
            client=AsyncWebClient(base_url=api.web.base_url, session=api.session),
            authorize=authorize,
            process_before_response=True,  # otherwise Bolt polls for each acknowledgement
            request_verification_enabled=False,  # Socket Mode has no signatures
        )
        app.command(_ANY)(self._later(self._requests.command))
        app.action(_ANY)(self._later(self._requests.action))
        app.event(re.compile("^(app_mention|message)$"))(self._later(self._requests.message))
        app.event("app_home_opened")(self._later(self._requests.home))
        app.event("assistant_thread_started")(self._later(self._requests.assistant_thread))
        app.event("app_uninstalled")(self._later(uninstalled))
        app.event(_ANY)(self._later(_other_event))
        app.message_shortcut(SHORTCUT)(self._later(self._requests.shortcut))
        app.view(FORM)(self._later(self._requests.submission))
        app.options(_ANY)(suggest)
        return app

    def _later(self, work: Callable[[Payload], Coroutine[Any, Any, None]]) -> Callable[..., Awaitable[None]]:
        async def listener(ack: AsyncAck, body: Payload) -> None:
            await ack()
            self.spawn(work(body))

        return listener


async def _forget_addresses(socket: AsyncSocketModeHandler) -> None:
    """An address serves once, yet the SDK retries a failed one for ever. With none, it asks for another."""
    while True:
        await asyncio.sleep(PING_SECONDS)
        socket.client.wss_uri = None


async def _other_event(body: Payload) -> None:
    if body["event"]["type"] == "tokens_revoked" and body["event"].get("tokens", {}).get("bot"):
        logger.error("Slack revoked SLACK_BOT_TOKEN. Reinstall the app, set the new token and restart.")


def _bolt_logger() -> logging.Logger:
    """Left unset, Bolt warns of SLACK_BOT_TOKEN beside `authorize`, and builds debug lines for nobody."""
    bolt = logging.getLogger("slack_bolt")
    bolt.setLevel(logging.ERROR)
    return bolt
