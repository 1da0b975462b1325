"""A strict stand-in for Discord's REST API and gateway."""

import json

from aiohttp import web

from tests.platforms.loopback import discord_rules as rules
from tests.platforms.loopback.service import Message, Service, require

TOKEN = "loopback.discord.secret"
BOT, GUILD, MANAGERS, BOT_ROLE = (
    "900000000000000001",
    "800000000000000001",
    "700000000000000001",
    "700000000000000002",
)
CHANNELS, DIRECT, MEMBERS = 5 * 10**17, 6 * 10**17, 4 * 10**17  # each plus a small number is an id
OTHER_GUILD = "800000000000000002"  # a stranger's, who invited the bot
THREAD = 11  # the number of a thread in channel 1
EPHEMERAL = 64
_PRIVILEGED_INTENTS = 1 << 1 | 1 << 8 | 1 << 15


def user(id, **extras):
    return {
        "id": id,
        "username": "meguri" if id == BOT else "member",
        "discriminator": "0",
        "avatar": None,
    } | extras


def membership(roles=()):
    return {"roles": list(roles), "joined_at": "2026-01-01T00:00:00+00:00", "flags": 0}


def channel_object(id):
    if int(id) >= DIRECT:
        return {"id": id, "type": 1, "recipients": [user(str(int(id) - DIRECT + MEMBERS))]}
    channel = {"id": id, "type": 0, "guild_id": GUILD, "name": "books", "position": 0}
    if int(id) != CHANNELS + THREAD:
        return channel
    metadata = {
        "archived": False,
        "auto_archive_duration": 60,
        "archive_timestamp": "2026-01-01T00:00:00+00:00",
    }
    thread = {"type": 11, "parent_id": str(CHANNELS + 1), "owner_id": BOT, "thread_metadata": metadata}
    return channel | thread | {"message_count": 0, "member_count": 1}


def message_object(id, channel, author, content="", **extras):
    return {
        "id": id,
        "channel_id": channel,
        "author": author,
        "content": content,
        "type": 0,
        "timestamp": "2026-01-01T00:00:00+00:00",
        "edited_timestamp": None,
        **dict.fromkeys(["tts", "pinned", "mention_everyone"], False),
        **{name: [] for name in ("attachments", "embeds", "mentions", "mention_roles")},
        **extras,
    }


def _json(body, status=200, **headers):
    # discord.py parses no other content type, not even this one with a charset.
    headers["Content-Type"] = "application/json"
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class DiscordApi(Service):
    name = "discord"
    workspace = GUILD

    def __init__(self, shards=1, **options):
        super().__init__(**options)
        self.shards = shards
        self.admins, self.locales, self.closed_channels = set(), {}, set()
        self.permissions = (1 << 53) - 1 & ~8
        self.is_public = False
        self.strangers = set()  # members of OTHER_GUILD alone
        self.team = None  # the members who own the application, if not member 0
        self.file_limit = 10 << 20
        self.commands, self.identified = [], []
        self.deferrals = {}  # by interaction: None for an update, else whether it is ephemeral
        self._latest = {}  # by channel: the exchange that a post there answers
        self._nonces = {}
        self._interactions = {}  # by message: the interaction that it answers
        self._shard_sockets = {}
        self._events = []

    @property
    def settings(self):
        return {
            "discord_token": TOKEN,
            "discord_api_url": f"{self.url}/api/v10",
            "discord_gateway_url": self._gateway,
        }

    @property
    def _gateway(self):
        return f"{self.url.replace('http', 'ws')}/gateway"

    def routes(self):
        return [
            web.get("/gateway", self._connect),
            web.get("/api/v10/{path:.*}", self._read),
            web.put(f"/api/v10/applications/{BOT}/commands", self._register),
            web.post("/api/v10/users/@me/channels", self._open_direct),
            web.post("/api/v10/channels/{channel}/messages", self._post),
            web.post("/api/v10/channels/{channel}/typing", self._type),
            web.patch("/api/v10/channels/{channel}/messages/{id}", self._rewrite),
            web.delete("/api/v10/channels/{channel}/messages/{id}", self._delete),
            web.post("/api/v10/interactions/{id}/{token}/callback", self._callback),
            web.post(f"/api/v10/webhooks/{BOT}/secret-{{id}}", self._follow_up),
            web.patch(f"/api/v10/webhooks/{BOT}/secret-{{id}}/messages/@original", self._edit),
        ]

    def refusal(self, refusal):
        return _json({"code": 50035, "message": str(refusal)}, 400)

    def too_fast(self, seconds):
        return _json(
            {"retry_after": seconds, "global": False, "message": "Slow down"}, 429, Via="1.1 loopback"
        )

    async def dispatch(self, kind, data, shard=None):
        """Kept, as Discord keeps it, for a client that resumes."""
        if shard is None:
            shard = (int(data.get("guild_id", 0)) >> 22) % self.shards
        self._events.append((shard, {"op": 0, "t": kind, "s": len(self._events) + 1, "d": data}))
        if socket := self._shard_sockets.get(shard):
            await socket.send_json(self._events[-1][1])

    def drop(self):
        self._shard_sockets.clear()
        super().drop()

    async def end_session(self, code):
        self.connected.clear()
        while self._shard_sockets:
            await self._shard_sockets.popitem()[1].close(code=code)

    async def _connect(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in self.socket_messages(request, socket):
            if frame["op"] == 1:
                await socket.send_json({"op": 11})
            elif frame["op"] in (2, 6):
                await (self._identify if frame["op"] == 2 else self._resume)(socket, frame["d"])
                if len(self._shard_sockets) == self.shards:
                    self.connected.set()
        self._shard_sockets = {shard: s for shard, s in self._shard_sockets.items() if s is not socket}
        return socket

    async def _identify(self, socket, data):
        if data["intents"] & _PRIVILEGED_INTENTS:
            self.violations.append("a privileged intent")
        shard, _ = data.setdefault("shard", [0, 1])
        self.identified.append(data["shard"])
        self._shard_sockets[shard] = socket
        has_guild = shard == (int(GUILD) >> 22) % self.shards
        ready = {"user": user(BOT, bot=True), "session_id": str(shard), "resume_gateway_url": self._gateway}
        guilds = [{"id": GUILD, "unavailable": True}] * has_guild
        await self.dispatch("READY", ready | {"shard": data["shard"], "guilds": guilds}, shard)
        if has_guild:
            await self.dispatch("GUILD_CREATE", _guild(), shard)

    async def _resume(self, socket, data):
        shard = int(data["session_id"])
        for its_shard, event in self._events[data["seq"] :]:
            if its_shard == shard:
                await socket.send_json(event)
        self._shard_sockets[shard] = socket
        await self.dispatch("RESUMED", {}, shard)

    async def _read(self, request):
        if request.headers.get("Authorization") != f"Bot {TOKEN}":
            return _json({"code": 0, "message": "401: Unauthorized"}, 401)
        path = request.match_info["path"]
        if path.startswith("guilds/"):
            _, guild, _, member = path.split("/")
            if (guild == OTHER_GUILD) != (int(member) - MEMBERS in self.strangers):
                return _json({"code": 10007, "message": "Unknown Member"}, 404)
            return _json(membership() | {"user": user(member)})
        if path.endswith("/messages"):
            return _json([self.as_sent(message) for message in reversed(self.visible(path.split("/")[1]))])
        if path.startswith("channels/"):
            return _json(channel_object(path.removeprefix("channels/")))
        application = {"id": BOT, "name": "meguri", "description": "", "icon": None, "verify_key": ""}
        application |= {
            "bot_public": self.is_public,
            "bot_require_code_grant": False,
            "owner": user(str(MEMBERS)),
        }
        if self.team:
            seat = {"membership_state": 2, "team_id": "1", "role": "admin"}
            members = [seat | {"user": user(str(MEMBERS + member))} for member in self.team]
            application["team"] = {"id": "1", "name": "staff", "icon": None, "members": members}
            application["owner"] = user("1")
        guilds = [
            {"id": GUILD, "name": "Library"},
            *([{"id": OTHER_GUILD, "name": "Elsewhere"}] if self.strangers else []),
        ]
        bodies = {
            "users/@me": user(BOT, bot=True),
            "users/@me/guilds": [guild | {"permissions": str(self.permissions)} for guild in guilds],
            "oauth2/applications/@me": application,
            "gateway/bot": {"url": self._gateway, "shards": self.shards, "session_start_limit": {}},
        }
        return _json(bodies[path])

    async def _register(self, request):
        commands, _ = await self._body(request)
        rules.check_commands(commands)
        self.commands = commands
        return _json([command | {"id": "1", "application_id": BOT} for command in commands])

    async def _open_direct(self, request):
        return _json(channel_object(str(int((await request.json())["recipient_id"]) - MEMBERS + DIRECT)))

    async def _post(self, request):
        channel, (body, files) = request.match_info["channel"], await self._body(request)
        if channel in self.closed_channels:
            return _json({"code": 50013, "message": "Missing Permissions"}, 403)
        if self.is_too_fast(channel):
            return self.too_fast(1)
        require(len(str(body["nonce"])) <= 25, "a nonce is too long")
        if not (body.get("enforce_nonce") and body["nonce"] in self._nonces):
            answered = self.exchanges.get(str(body.get("message_reference", {}).get("message_id")))
            self._nonces[body["nonce"]] = self._show(
                answered or self._latest.get(channel), body, files, channel, False
            )
        return _json(self.as_sent(self._nonces[body["nonce"]]))

    async def _type(self, request):
        self.show_sign(self._latest.get(request.match_info["channel"]), "typing")
        return web.Response(status=204)

    async def _rewrite(self, request):
        if not (earlier := self._posted(request)):
            return _json({"code": 10008, "message": "Unknown Message"}, 404)
        body, files = await self._body(request)
        message = self._show(self._latest.get(earlier.channel), body, files, earlier.channel, False, earlier)
        return _json(self.as_sent(message))

    async def _delete(self, request):
        self._posted(request).deleted = True
        return web.Response(status=204)

    def _posted(self, request):
        return next(
            (m for m in self.visible(request.match_info["channel"]) if m.id == request.match_info["id"]), None
        )

    def as_sent(self, message):
        """One of the bot's messages, as Discord gives it back."""
        parts = {name: message.payload.get(name) or [] for name in ("embeds", "components")}
        if interaction := self._interactions.get(message.id):
            parts["interaction_metadata"] = {
                "id": interaction.id,
                "type": 2,
                "user": user(interaction.member),
            }
        return message_object(message.id, message.channel, user(BOT, bot=True), **parts)

    async def _callback(self, request):
        exchange, (body, files) = self.exchanges[request.match_info["id"]], await self._body(request)
        if exchange.acknowledged_after is not None:
            return _json({"code": 40060, "message": "Interaction has already been acknowledged."}, 400)
        if exchange.age > self.deadline:
            return _json({"code": 10062, "message": "Unknown interaction"}, 404)
        kind, data = body["type"], body.get("data") or {}
        require(kind not in (6, 7) or exchange.source, "there is no message to update")
        ephemeral = bool(data.get("flags", 0) & EPHEMERAL)
        if kind in (4, 7):
            self._show(
                exchange, data, files, exchange.channel, ephemeral, exchange.source if kind == 7 else None
            )
        elif kind in (5, 6):
            self.deferrals[exchange.id] = ephemeral if kind == 5 else None
        elif kind == 8:
            rules.check_choices(data["choices"])
            exchange.choices = [(choice["name"], choice["value"]) for choice in data["choices"]]
        else:
            rules.check_modal(data)
            exchange.form = data
        exchange.update(acknowledged_after=exchange.age)
        return _json({"interaction": {"id": exchange.id, "type": 2}})

    async def _follow_up(self, request):
        exchange, (body, files) = self.exchanges[request.match_info["id"]], await self._body(request)
        exchange.responses += 1
        require(
            exchange.acknowledged_after is not None and exchange.responses <= 5,
            "a follow-up too early or too many",
        )
        ephemeral = bool(body.get("flags", 0) & EPHEMERAL)
        if self.deferrals.get(exchange.id) is not None and not exchange.messages:
            ephemeral = self.deferrals[exchange.id]  # it fills the placeholder, whatever its own flag says
        self._interactions[self._show(exchange, body, files, exchange.channel, ephemeral).id] = exchange
        return _json(message_object("1", exchange.channel, user(BOT)))

    async def _edit(self, request):
        exchange, (body, files) = self.exchanges[request.match_info["id"]], await self._body(request)
        require(exchange.id in self.deferrals, "an edit of what was not deferred")
        ephemeral = self.deferrals[exchange.id]
        if not exchange.messages or exchange.messages[0].payload != body:
            replaced = exchange.source if ephemeral is None else None
            self._show(exchange, body, files, exchange.channel, ephemeral, replaced)
        return _json(message_object("1", exchange.channel, user(BOT)))

    def _show(self, exchange, body, files, channel, ephemeral, replaced=None):
        rules.check_message(body, files, self.file_limit)
        ephemeral = replaced.ephemeral if replaced else ephemeral
        message = Message(rules.visible_text(body), channel, not ephemeral and int(channel) < DIRECT, body)
        message.ephemeral, message.replaced = ephemeral, replaced
        message.buttons, message.files = rules.buttons(body), files
        message.in_menus, message.asked = rules.in_menus(body), rules.asked(body)
        self.show(exchange, message)
        return message

    async def _body(self, request):
        if request.content_type == "application/json":
            body, files = await request.json(), {}
        else:
            parts = dict(await request.post())
            body = json.loads(parts.pop("payload_json"))
            files = {part.filename: part.file.read() for part in parts.values()}
        return body, files


def _guild():
    roles = [
        {"id": GUILD, "name": "@everyone", "permissions": str(1 << 10 | 1 << 11)},
        {"id": MANAGERS, "name": "managers", "permissions": str(1 << 4)},
        {"id": BOT_ROLE, "name": "meguri", "permissions": "0", "managed": True, "tags": {"bot_id": BOT}},
    ]
    return {
        "id": GUILD,
        "name": "Library",
        "unavailable": False,
        "owner_id": str(MEMBERS),
        "roles": [role | {"colors": {"primary_color": 0}} for role in roles],
        "members": [membership([BOT_ROLE]) | {"user": user(BOT, bot=True)}],
        "channels": [channel_object(str(CHANNELS + number)) for number in (1, 2)],
        "threads": [channel_object(str(CHANNELS + THREAD))],
    }
