"""A strict stand-in for Slack's Web API and Socket Mode."""

import html
import json

from aiohttp import web

from bot.core.locale import LANGUAGES, say
from tests.platforms.loopback import slack_rules as rules
from tests.platforms.loopback.service import Message, Refused, Service, require

BOT_TOKEN, APP_TOKEN = "xoxb-loopback-secret", "xapp-loopback-secret"
_SCOPES = {
    "agents.sessions.setStatus": "assistant:write",
    "assistant.threads.setStatus": "chat:write",
    "assistant.threads.setSuggestedPrompts": "assistant:write",
    "chat.delete": "chat:write",
    "chat.update": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "conversations.open": "im:write",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "files.info": "files:read",
    "users.info": "users:read",
}
_WORKING = {say(lang, "platforms.working") for lang in LANGUAGES}


class _ApiError(Exception):
    """A failure that is no fault of the caller's."""


class SlackApi(Service):
    name = "slack"
    workspace = "T1"

    def __init__(self, **options):
        super().__init__(**options)
        self.scopes = {*_SCOPES.values(), "app_mentions:read", "commands", "im:history"}
        self.admins, self.locales, self.closed_channels = set(), {}, set()
        self.errors = {}  # method: the error that it always gives
        self.grid_admins = set()
        self.image_refusals = 0
        self.scan_polls = 0  # how often files.info finds an upload still being scanned
        self.statuses, self.prompts = {}, {}  # by thread, and by channel and thread
        self._tickets = set()
        self.placeholders = {}
        self.uploads, self.file_details = {}, {}
        self._latest = {}  # by thread, channel and member: the exchange that a post there answers
        self._socket = None

    @property
    def settings(self):
        return {
            "slack_bot_token": BOT_TOKEN,
            "slack_app_token": APP_TOKEN,
            "slack_api_url": f"{self.url}/api/",
        }

    def routes(self):
        return [
            web.route("*", "/api/{method}", self._api),
            web.post("/respond/{id}", self._respond),
            web.post("/upload/{id}", self._upload),
            web.get("/socket", self._connect),
        ]

    def refusal(self, refusal):
        return web.json_response({"ok": False, "error": "invalid_blocks", "detail": str(refusal)})

    def too_fast(self, seconds):
        return web.json_response(
            {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": str(seconds)}
        )

    async def _download(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        return await super()._download(request)

    async def _connect(self, request):
        if request.query["ticket"] not in self._tickets:
            return web.Response(status=401)
        self._tickets.clear()
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self._socket = socket
        self.connected.set()
        async for ack in self.socket_messages(request, socket):
            exchange = self.exchanges[ack["envelope_id"]]
            if (options := ack.get("payload", {}).get("options")) is not None:
                try:
                    rules.check_options(options)
                except Refused as refusal:
                    self.violations.append(str(refusal))
                exchange.choices = [(html.unescape(o["text"]["text"]), o["value"]) for o in options]
            if exchange.acknowledged_after is None:
                exchange.update(acknowledged_after=exchange.age)
        return socket

    async def _api(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        args = {**request.query, **(await request.json() if is_json else await request.post())}
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if method == "chat.postMessage" and self.is_too_fast(args["channel"]):
            return self.too_fast(1)
        try:
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise _ApiError("invalid_auth")
            if method in self.errors or _SCOPES.get(method, "commands") not in self.scopes:
                raise _ApiError(self.errors.get(method, "missing_scope"))
            body = {"ok": True, **(getattr(self, "_" + method.replace(".", "_").lower())(args) or {})}
        except _ApiError as error:
            body = {"ok": False, "error": str(error)}
        return web.json_response(body, headers={"X-OAuth-Scopes": ",".join(self.scopes)})

    def _auth_test(self, args):
        return {"team": "Library", "team_id": self.workspace, "user_id": "UBOT", "bot_id": "BBOT"}

    def _apps_connections_open(self, args):
        self._tickets.add(ticket := str(next(self._numbers)))
        return {"url": f"{self.url.replace('http', 'ws')}/socket?ticket={ticket}"}

    def expire_addresses(self):
        self._tickets.clear()

    def _agents_sessions_setstatus(self, args):
        require(args["status"] in ("active", "processing"), "a session's status")
        self._assistant_threads_setstatus(args | {"status": args["status"].replace("active", "")})

    def _assistant_threads_setstatus(self, args):
        self.statuses[args["thread_ts"]] = args["status"]
        if args["status"]:
            self.show_sign(self._latest.get(args["thread_ts"]), "status")

    def _assistant_threads_setsuggestedprompts(self, args):
        require(0 < len(args["prompts"]) <= 4, "up to four prompts")
        self.prompts[args["channel_id"], args.get("thread_ts")] = [p["message"] for p in args["prompts"]]

    def _conversations_history(self, args):
        if not args["channel"].startswith("D") and "channels:history" not in self.scopes:
            raise _ApiError("missing_scope")
        found = [m for m in self.visible(args["channel"]) if m.thread == args.get("ts", "")]
        return {"messages": [message.payload | {"ts": message.id} for message in found]}

    _conversations_replies = _conversations_history

    def _chat_update(self, args):
        earlier = self._posted(args)
        message = self._message(args, earlier.channel, False)
        message.replaced, message.thread = earlier, earlier.thread
        self.placeholders.pop(earlier.id, None)
        self.show(self._latest.get(earlier.thread or earlier.channel), message)
        return {"ts": message.id}

    def _chat_delete(self, args):
        self._posted(args).deleted = True

    def _posted(self, args):
        for message in [*self.visible(args["channel"]), *self.placeholders.values()]:
            if message.id == args["ts"]:
                return message
        raise _ApiError("message_not_found")

    def _users_info(self, args):
        member = int(args["user"][1:])
        locale = {"locale": self.locales.get(member, "en-US")} if args.get("include_locale") else {}
        user = {"id": args["user"], "is_admin": member in self.admins, "real_name": f"Member {member}"}
        return {"user": user | locale | {"enterprise_user": {"is_admin": member in self.grid_admins}}}

    def _conversations_open(self, args):
        return {"channel": {"id": "D" + args["users"][1:]}}

    def _files_info(self, args):
        if args["file"] not in self.uploads:
            return {"file": self.file_details[args["file"]]}
        self.scan_polls = max(0, self.scan_polls - 1)
        return {"file": self._uploaded(args["file"])}

    def _uploaded(self, file):
        return {"id": file, "mimetype": "" if self.scan_polls else "image/png"}

    def _chat_postmessage(self, args, ephemeral=False):
        channel = "D" + args["channel"][1:] if args["channel"].startswith("U") else args["channel"]
        if channel in self.closed_channels:
            raise _ApiError("not_in_channel")
        exchange = self._latest.get(args.get("thread_ts")) or self._latest.get(args.get("user") or channel)
        message = self._message(args, channel, ephemeral)
        if message.text in _WORKING:
            message.id = str(next(self._numbers))
            self.placeholders[message.id] = message
            self.show_sign(exchange, "note")
        else:
            self.show(exchange, message)
        return {"message_ts" if ephemeral else "ts": message.id}

    def _chat_postephemeral(self, args):
        return self._chat_postmessage(args, ephemeral=True)

    def _files_getuploadurlexternal(self, args):
        file = f"F{next(self._numbers)}"
        self.uploads[file] = {"name": args["filename"], "length": int(args["length"])}
        require(args.get("alt_txt") or not args["filename"].endswith(".png"), "a picture without alt text")
        return {"file_id": file, "upload_url": f"{self.url}/upload/{file}"}

    async def _upload(self, request):
        upload = self.uploads[request.match_info["id"]]
        upload["data"] = await request.read()
        require(len(upload["data"]) == upload["length"], "an upload's length")
        return web.Response(text="OK")

    def _files_completeuploadexternal(self, args):
        files = json.loads(args["files"])
        if channel := args.get("channel_id"):
            if channel in self.closed_channels:
                raise _ApiError("not_in_channel")
            shared = {self.uploads[file["id"]]["name"]: self.uploads[file["id"]]["data"] for file in files}
            self.show(
                self._latest.get(channel),
                Message("", channel, not channel.startswith("D"), args, files=shared),
            )
        return {"files": [self._uploaded(file["id"]) for file in files]}

    def _views_open(self, args):
        exchange = self.exchanges[args["trigger_id"]]
        if exchange.age > self.deadline:
            raise _ApiError("expired_trigger_id")
        rules.check_view(args["view"])
        exchange.update(form=args["view"])

    def _views_publish(self, args):
        view = args["view"]
        rules.check_view(view)
        home = Message(rules.visible_text(view["blocks"]), "", False, view)
        home.buttons, home.in_menus = rules.buttons(view["blocks"]), rules.in_menus(view["blocks"])
        self.show(self._latest.get(args["user_id"]), home)

    async def _respond(self, request):
        exchange, body = self.exchanges[request.match_info["id"]], await request.json()
        exchange.responses += 1
        require(exchange.responses <= 5, "used_url")
        # Slack replaces the clicked message unless it is told not to.
        replaced = exchange.source if body.get("replace_original", True) else None
        ephemeral = replaced.ephemeral if replaced else body.get("response_type") != "in_channel"
        try:
            message = self._message(body, exchange.channel, ephemeral)
        except _ApiError as error:
            return web.json_response({"ok": False, "error": str(error)}, status=400)
        if replaced:
            message.replaced, message.thread = replaced, replaced.thread
        elif ephemeral:  # thread_ts counts only beside in_channel
            message.thread = ""
        if message.text in _WORKING and ephemeral and not replaced:
            self.show_sign(exchange, "note")
        else:
            self.show(exchange, message)
        return web.Response(text="ok")

    def _message(self, args, channel, ephemeral):
        rules.check_message(args)
        blocks = args.get("blocks", [])
        images = [self.uploads[block["slack_file"]["id"]] for block in blocks if block["type"] == "image"]
        require(not (images and ephemeral), "an upload in an ephemeral message")
        if images and self.scan_polls:
            raise _ApiError("invalid_blocks")
        if images and self.image_refusals:
            self.image_refusals -= 1
            raise _ApiError("invalid_blocks")
        return Message(
            rules.visible_text(blocks) if blocks else html.unescape(args["text"]),
            channel,
            not ephemeral and not channel.startswith("D"),
            args,
            thread=args.get("thread_ts", ""),
            ephemeral=ephemeral,
            buttons=rules.buttons(blocks),
            in_menus=rules.in_menus(blocks),
            asked=rules.asked(blocks),
            files={image["name"]: image["data"] for image in images},
        )
