"""What the stand-ins for Slack and Discord share: a port on loopback, a record of messages, and faults."""

import asyncio
import itertools
import time
from dataclasses import dataclass, field

from aiohttp import web

PATIENCE = 120  # seconds, after which a test gives up even on a loaded machine
_BURST = 5  # posts to one channel before the limit of one a second applies


class Refused(Exception):
    """A call that the real service would reject."""


def require(condition, rule):
    if not condition:
        raise Refused(rule)


@dataclass
class Message:
    text: str  # all that a member would read
    channel: str
    public: bool  # others than the member can see it
    payload: dict
    id: str = ""
    thread: str = ""
    ephemeral: bool = False
    buttons: dict = field(default_factory=dict)  # label: key
    in_menus: list = field(default_factory=list)  # the labels among them that are options of a menu
    files: dict = field(default_factory=dict)  # name: bytes
    asked: str = ""  # the line that says who asked what
    deleted: bool = False
    replaced: "Message | None" = None


@dataclass
class Exchange:
    """One thing that a member did, and all that came of it."""

    id: str
    member: str
    channel: str
    event: dict = field(default_factory=dict)  # as it was sent, for sending again
    source: Message | None = None  # the message that was clicked
    sent_at: float = field(default_factory=time.monotonic)
    acknowledged_after: float | None = None
    answered_after: float | None = None
    messages: list = field(default_factory=list)
    signs: list = field(default_factory=list)  # of work: "typing", "status" or "note"
    form: dict | None = None
    choices: list | None = None  # (label, value)
    responses: int = 0
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def age(self):
        return time.monotonic() - self.sent_at

    def update(self, **fields):
        vars(self).update(fields)
        self._changed.set()

    async def until(self, condition, patience=PATIENCE):
        async with asyncio.timeout(patience):
            while not condition():
                self._changed.clear()
                await self._changed.wait()
        return self

    async def reply(self, number=1, patience=PATIENCE):
        await self.until(lambda: len(self.messages) >= number, patience)
        return self.messages[number - 1]

    async def acknowledgement(self):
        return await self.until(lambda: self.acknowledged_after is not None)


@dataclass
class _Fault:
    path: str
    status: int  # 0 drops the connection
    times: int
    after: bool


class Service:
    """Members and channels are numbers. An action gives an Exchange; `violations` lists the rules broken."""

    def __init__(self, limit_rates=True):
        self.messages = []
        self.violations = []
        self.calls = []
        self.connected = asyncio.Event()
        self.connections = 0
        self.exchanges = {}
        self.limit_rates = limit_rates
        self.deadline = 3.0  # seconds to acknowledge in
        self._faults = []
        self._files = {}
        self._buckets = {}
        self._numbers = itertools.count(time.time_ns())  # a home remembers the ids that it has answered
        self._sockets = {}

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20, middlewares=[self._faulty])
        app.add_routes([web.get("/files/{name}", self._download), *self.routes()])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def fail(self, path, status, times=1, after=False):
        """The next calls whose address holds `path` fail; with `after`, once they have taken effect."""
        self._faults.append(_Fault(path, status, times, after))

    async def send_frame(self, frame):
        for socket in list(self._sockets):
            await socket.send_json(frame)

    def drop(self):
        """Cuts every socket without a closing handshake."""
        self.connected.clear()
        for transport in self._sockets.values():
            transport.abort()

    def host_file(self, data, content_type="text/plain"):
        name = str(next(self._numbers))
        self._files[name] = (data, content_type)
        return f"{self.url}/files/{name}"

    def begin(self, member, channel, source=None):
        exchange = Exchange(str(next(self._numbers)), member, channel, source=source)
        self.exchanges[exchange.id] = exchange
        return exchange

    def show(self, exchange, message):
        message.id = message.replaced.id if message.replaced else str(next(self._numbers))
        self.messages.append(message)
        if exchange:
            exchange.update(messages=[*exchange.messages, message], answered_after=exchange.age)

    def show_sign(self, exchange, sign):
        if exchange:
            exchange.update(signs=[*exchange.signs, sign])

    def visible(self, channel):
        """The channel as it now stands, oldest first."""
        latest = {message.id: message for message in self.messages if message.channel == channel}
        return [message for message in latest.values() if not message.deleted and not message.ephemeral]

    def is_too_fast(self, channel):
        now = time.monotonic()
        left, then = self._buckets.get(channel, (_BURST, now))
        left = min(_BURST, left + now - then)
        self._buckets[channel] = (left - (left >= 1), now)
        return self.limit_rates and left < 1

    async def socket_messages(self, request, socket):
        self._sockets[socket] = request.transport
        self.connections += 1
        try:
            async for message in socket:
                yield message.json()
        finally:
            del self._sockets[socket]
            if not self._sockets:
                self.connected.clear()

    async def _download(self, request):
        data, content_type = self._files[request.match_info["name"]]
        return web.Response(body=data, content_type=content_type)

    @web.middleware
    async def _faulty(self, request, handler):
        self.calls.append(request.path)
        fault = next((fault for fault in self._faults if fault.times and fault.path in request.path), None)
        if fault:
            fault.times -= 1
        try:
            if not fault or fault.after:
                response = await handler(request)
        except Refused as refusal:
            self.violations.append(f"{request.path}: {refusal}")
            return self.refusal(refusal)
        if not fault:
            return response
        if not fault.status:
            request.transport.abort()
        return self.too_fast(0) if fault.status == 429 else web.Response(status=fault.status or 500)
