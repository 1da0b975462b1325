"""Slack's Web API: its address, tokens, retries, members and files."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import aiohttp
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry.async_handler import AsyncRetryHandler
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
)
from slack_sdk.http_retry.response import HttpResponse
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from adapters.network import Lookups
from adapters.uploads import Upload, likeliest_text
from bot.core.errors import OperatorError
from bot.core.settings import Settings

FAILURES = (SlackClientError, aiohttp.ClientError, TimeoutError)
_PROFILE_PATIENCE = 1.5
_BAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "missing_scope",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_WHERE_TO_FIND = {
    "SLACK_BOT_TOKEN": "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page.",
    "SLACK_APP_TOKEN": "Generate an app-level token (xapp-…) with connections:write under Basic Information.",
}


class _ServerErrorRetryHandler(AsyncRetryHandler):
    """The SDK's own leaves out 502 and 504."""

    async def _can_retry_async(self, *, response: HttpResponse | None = None, **_: Any) -> bool:
        return response is not None and response.status_code >= 500


class Profile(NamedTuple):
    locale: str = ""
    admin: bool = False
    name: str = ""


class Api:
    def __init__(self, settings: Settings, session: aiohttp.ClientSession) -> None:
        tokens = {"SLACK_BOT_TOKEN": settings.slack_bot_token, "SLACK_APP_TOKEN": settings.slack_app_token}
        for name, token in tokens.items():
            if token is None:
                raise OperatorError(f"Slack also needs {name}. {_WHERE_TO_FIND[name]}")
        bot_token, self.app_token = (token.get_secret_value().strip() for token in tokens.values() if token)
        self.session = session
        self.scopes: frozenset[str] = frozenset()  # known once `identity` has answered
        on_rate_limit: list[AsyncRetryHandler] = [AsyncRateLimitErrorRetryHandler(max_retry_count=30)]
        on_any_failure = [
            *on_rate_limit,
            AsyncConnectionErrorRetryHandler(max_retry_count=3),
            _ServerErrorRetryHandler(max_retry_count=4),
        ]
        address = settings.slack_api_url or AsyncWebClient.BASE_URL
        self.web = AsyncWebClient(bot_token, address, session=session, retry_handlers=on_any_failure)
        # `posts` may not be repeated blindly, and `signs` are worthless once they are late.
        self.posts = AsyncWebClient(bot_token, address, session=session, retry_handlers=on_rate_limit)
        self.signs = AsyncWebClient(bot_token, address, session=session, retry_handlers=[])
        self._profiles = Lookups(self._read_profile)
        self._direct_channels = Lookups(self._open_direct_channel)

    async def identity(self) -> AsyncSlackResponse:
        with _rejection_of("SLACK_BOT_TOKEN"):
            identity = await self.web.auth_test()
        headers = {name.lower(): value for name, value in identity.headers.items()}
        self.scopes = frozenset(headers.get("x-oauth-scopes", "").replace(",", " ").split())
        return identity

    async def socket_address(self) -> str:
        with _rejection_of("SLACK_APP_TOKEN"):
            return str((await self.web.apps_connections_open(app_token=self.app_token))["url"])

    async def profile(self, member: str) -> Profile:
        """An answer does not wait long for it: without one, the member is no admin and has no locale."""
        try:
            return await self._profiles.of(member, _PROFILE_PATIENCE)
        except FAILURES:
            return Profile()

    async def direct_channel(self, member: str) -> str:
        return await self._direct_channels.of(member)

    async def is_alone_with(self, member: str, channel: str) -> bool:
        """A command can also be typed in a direct message between two people."""
        try:
            return channel.startswith("D") and channel == await self.direct_channel(member)
        except FAILURES:
            return False

    async def upload_of(self, files: Sequence[Mapping[str, Any]], remedy: str = "") -> Upload | None:
        if not files:
            return None
        file = files[likeliest_text([file.get("name") or "" for file in files])]
        if file.get("file_access") == "check_file_info":  # shared from another organisation
            with contextlib.suppress(*FAILURES):
                file = (await self.web.files_info(file=file["id"]))["file"]
        url = file.get("url_private_download") or file.get("url_private") or ""
        return Upload(
            self.session,
            file.get("name") or file["id"],
            file.get("size", 0),
            url if self.may_see_token(url) else "",
            {"Authorization": f"Bearer {self.web.token}"},
            self.web.proxy,
            len(files),
            remedy,
        )

    def may_see_token(self, url: str) -> bool:
        """A file that is linked from another service bears that service's address."""
        try:
            address, own = URL(url), URL(self.web.base_url)
            is_own_domain = (address.host or "").endswith("." + (own.host or "").removeprefix("www."))
            return address.origin() == own.origin() or (address.scheme == "https" and is_own_domain)
        except ValueError:
            return False

    async def _read_profile(self, member: str) -> Profile:
        user = (await self.web.users_info(user=member, include_locale=True))["user"]
        accounts = (user, user.get("enterprise_user") or {})  # the workspace's, and its Enterprise Grid's
        admin = any(account.get(rank) for account in accounts for rank in ("is_admin", "is_owner"))
        name = user.get("profile", {}).get("display_name") or user.get("real_name") or user.get("name", "")
        return Profile(user.get("locale", ""), admin, name)

    async def _open_direct_channel(self, member: str) -> str:
        return str((await self.web.conversations_open(users=member))["channel"]["id"])


def new_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(sock_connect=10, sock_read=30))


def error_code(error: Exception) -> str:
    """Slack's own word for a failure, which quotes nothing that was sent."""
    data = getattr(error.response, "data", None) if isinstance(error, SlackApiError) else None
    return str(data["error"]) if isinstance(data, dict) and "error" in data else type(error).__name__


@contextlib.contextmanager
def _rejection_of(token: str) -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        if (code := error_code(error)) in _BAD_TOKEN:
            raise OperatorError(f"Slack rejected {token} ({code}). {_WHERE_TO_FIND[token]}") from None
        raise
