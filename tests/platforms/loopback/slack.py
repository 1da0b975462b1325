"""What members do on the stand-in for Slack."""

import html

from tests.platforms.loopback import slack_rules as rules
from tests.platforms.loopback.slack_api import SlackApi


class Slack(SlackApi):
    """A channel of None is the member's direct messages with the bot."""

    def channel_id(self, channel, member=1):
        return f"D{member}" if channel is None else f"C{channel}"

    async def send(self, exchange, kind, payload, **extras):
        exchange.event = {"envelope_id": exchange.id, "type": kind, "payload": payload, **extras}
        self._latest |= dict.fromkeys(
            [exchange.member, f"D{exchange.member[1:]}", exchange.channel], exchange
        )
        await self._socket.send_json(exchange.event)
        return exchange

    async def repeat(self, exchange):
        await self._socket.send_json(exchange.event | {"retry_attempt": 1, "retry_reason": "timeout"})

    async def event(self, event, exchange=None):
        exchange = exchange or self.begin(event.get("user", "U0"), event.get("channel", ""))
        body = {
            "type": "event_callback",
            "team_id": self.workspace,
            "event_id": f"Ev{exchange.id}",
            "event": event,
        }
        return await self.send(exchange, "events_api", body)

    async def say(self, text, member=1, channel=1, file=None, **changes):
        """A mention, or a direct message. `file` is a name and its bytes, or a list of such."""
        exchange = self.begin(f"U{member}", self.channel_id(channel, member))
        event = {"user": exchange.member, "channel": exchange.channel, "ts": f"{exchange.id}.000100"}
        if channel is None:
            event |= {"type": "message", "channel_type": "im", "text": _marked_up(text)}
            event |= {"subtype": "file_share"} if file else {}
        else:
            event |= {"type": "app_mention", "text": f"<@UBOT> {_marked_up(text)}"}
        event |= self._attached(file) | changes
        self._latest[event.get("thread_ts", event["ts"])] = exchange
        return await self.event(event, exchange)

    async def edit(self, exchange, text):
        before = exchange.event["payload"]["event"]
        edit = self.begin(exchange.member, exchange.channel)
        edited = {"edited": {"user": exchange.member, "ts": f"{edit.id}.000000"}}
        if before["type"] == "app_mention":
            thread = {"thread_ts": before["ts"]}  # the bot's answer has made it one
            event = thread | before | edited | {"text": f"<@UBOT> {_marked_up(text)}"}
            self._latest[event["thread_ts"]] = edit
        else:
            message = {"user": before["user"], "ts": before["ts"], "text": _marked_up(text)} | edited
            event = {"type": "message", "subtype": "message_changed", "ts": f"{edit.id}.000000"}
            event |= {
                "channel": edit.channel,
                "channel_type": "im",
                "message": message,
                "previous_message": before,
            }
        return await self.event(event, edit)

    async def forward(self, text, comment, file=None):
        """To the bot's direct messages."""
        shared = {"is_share": True, "is_msg_unfurl": True, "text": _marked_up(text), **self._attached(file)}
        return await self.say(comment, channel=None, attachments=[shared, {"text": "a web page's preview"}])

    async def slash(self, text, member=1, channel=1, **changes):
        exchange = self.begin(f"U{member}", changes.get("channel_id") or self.channel_id(channel, member))
        body = {"command": "/meguri", "text": _marked_up(text), "team_id": self.workspace}
        body |= {"user_id": exchange.member, "channel_id": exchange.channel, **self._ways_back(exchange)}
        return await self.send(exchange, "slash_commands", body)

    async def command(self, name, args=None, member=1, channel=1, file=None):
        """A slash command takes no file, so one with a file is sent as a mention."""
        values = {key: ",".join(v) if isinstance(v, list) else str(v) for key, v in (args or {}).items()}
        pairs = [f"{key}={values[key]}" for key in sorted(values, key=lambda key: "\n" in values[key])]
        text = " ".join([name, *pairs])
        return await (self.say(text, member, channel, file) if file else self.slash(text, member, channel))

    async def shortcut(self, text, member=1, channel=1, file=None):
        exchange = self.begin(f"U{member}", self.channel_id(channel, member))
        message = {"user": "U99", "ts": "1.1", "text": _marked_up(text), **self._attached(file)}
        if file and exchange.channel in self.closed_channels:  # a bot reads files only in its own channels
            message["files"][0]["url_private_download"] = self.host_file(b"Sign in", "text/html")
        body = {"type": "message_action", "callback_id": "ask_meguri", "message": message}
        return await self._interact(exchange, body | {"channel": {"id": exchange.channel}})

    async def click(self, message, label, member=1):
        action = next(o for o in rules.objects(message.payload) if o.get("value") == message.buttons[label])
        if label in message.in_menus:
            menu = next(o for o in rules.objects(message.payload) if action in o.get("options", ()))
            action = {"type": "static_select", "action_id": menu["action_id"], "selected_option": action}
        return await self._act(message, action, member)

    async def pick(self, message, command, value, member=1):
        action = _picker(message, command) | {"selected_option": {"value": value}}
        return await self._act(message, action, member)

    async def suggest(self, message, command, typed, member=1):
        body = {
            "type": "block_suggestion",
            "action_id": _picker(message, command)["action_id"],
            "value": typed,
        }
        exchange = await self._interact(self.begin(f"U{member}", message.channel), body)
        return (await exchange.acknowledgement()).choices

    async def submit(self, opened, text):
        box = opened.form["blocks"][0]
        state = {"values": {box["block_id"]: {box["element"]["action_id"]: {"value": text}}}}
        exchange = self.begin(opened.member, opened.channel)
        view = opened.form | {"id": f"V{exchange.id}", "state": state}
        self.exchanges[opened.id] = exchange  # the answer comes back through the click's response_url
        exchange.source = opened.source
        self._latest[opened.source.thread] = exchange
        return await self._interact(exchange, {"type": "view_submission", "view": view})

    async def open_home(self, member=1):
        event = {"type": "app_home_opened", "tab": "home", "user": f"U{member}", "channel": f"D{member}"}
        return await (await self.event(event)).reply()

    async def remove_bot(self):
        await self.event({"type": "app_uninstalled"})

    async def _act(self, message, action, member):
        exchange = self.begin(f"U{member}", message.channel, message)
        body = {"type": "block_actions", "actions": [action], "container": {"type": "view"}}
        if message.channel:
            container = {"type": "message", "is_ephemeral": message.ephemeral}
            container |= {"thread_ts": message.thread} if message.thread else {}
            body |= {"container": container, "channel": {"id": message.channel}}
            self._latest[message.thread] = exchange
        return await self._interact(exchange, body)

    async def _interact(self, exchange, body):
        body |= {"user": {"id": exchange.member}, "team": {"id": self.workspace}, **self._ways_back(exchange)}
        if "channel" not in body:
            del body["response_url"]
        return await self.send(exchange, "interactive", body)

    def _ways_back(self, exchange):
        return {"trigger_id": exchange.id, "response_url": f"{self.url}/respond/{exchange.id}"}

    def _attached(self, file):
        if not file:
            return {}
        return {
            "files": [
                {
                    "id": "F0",
                    "name": name,
                    "size": len(data),
                    "url_private_download": self.host_file(data, *kind),
                }
                for name, data, *kind in (file if isinstance(file, list) else [file])
            ]
        }


def _marked_up(text):
    return html.escape(text, quote=False)


def _picker(message, command):
    return next(o for o in rules.objects(message.payload) if f":{command}:" in o.get("action_id", ""))
