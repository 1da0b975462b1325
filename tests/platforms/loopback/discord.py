"""What members do on the stand-in for Discord."""

from datetime import UTC, datetime

from tests.platforms.loopback import discord_api as api
from tests.platforms.loopback import discord_rules as rules
from tests.platforms.loopback.discord_api import BOT, GUILD, membership, message_object, user


class Discord(api.DiscordApi):
    """A channel of None is the member's direct messages with the bot."""

    def channel_id(self, channel, member=1):
        return str(api.DIRECT + member if channel is None else api.CHANNELS + channel)

    async def repeat(self, exchange):
        await self.dispatch(*exchange.event.values())

    async def say(self, text, member=1, channel=1, file=None, **changes):
        """A mention, or a direct message. `file` is a name and its bytes, or a list of such."""
        exchange = self._begin(member, self.channel_id(channel, member))
        message = message_object(exchange.id, exchange.channel, user(exchange.member), text)
        if channel is not None:
            roles = [api.MANAGERS] * (member in self.admins)
            message |= {"guild_id": self._guild_of(member), "member": membership(roles)}
            message |= {"content": f"<@{BOT}> {text}", "mentions": [user(BOT, bot=True)]}
        message["attachments"] = self._attachments(file)
        return await self._send(exchange, "MESSAGE_CREATE", message | changes)

    async def edit(self, exchange, text):
        before = exchange.event["data"]
        edit = self._begin(int(exchange.member) - api.MEMBERS, exchange.channel)
        self.exchanges[before["id"]] = edit
        content = f"<@{BOT}> {text}" if "guild_id" in before else text
        changes = {"content": content, "edited_timestamp": datetime.now(UTC).isoformat()}
        return await self._send(edit, "MESSAGE_UPDATE", before | changes)

    async def forward(self, text, comment, file=None):
        """To the bot's direct messages."""
        snapshot = message_object("2", "2", None, text, attachments=self._attachments(file))
        reference = {"type": 1, "channel_id": "2", "message_id": "2"}
        forwarded = {"message_reference": reference, "message_snapshots": [{"message": snapshot}]}
        return await self.say(comment, channel=None, **forwarded)

    async def answer(self, message, text, member=1, ping=True):
        """A reply in channel 1. Unless it pings the bot, its text is withheld."""
        reference = {"channel_id": message.channel, "message_id": message.id}
        reply = {"type": 19, "message_reference": reference, "referenced_message": self.as_sent(message)}
        return await self.say(
            "", member, **reply, **({"content": text} if ping else {"content": "", "mentions": []})
        )

    async def slash(self, text, member=1, channel=1):
        return await self.command("meguri", {"text": text}, member, channel)

    async def command(self, name, args=None, member=1, channel=1, file=None):
        values = {key: ",".join(v) if isinstance(v, list) else v for key, v in (args or {}).items()}
        data = self._invocation(name, values | ({"file": "1"} if file else {}))
        data["resolved"] = {"attachments": {"1": self._attachment(file)}} if file else {}
        return await self._interact(2, data, member, self.channel_id(channel, member))

    async def complete(self, name, option, typed, member=1):
        data = self._invocation(name, {option: typed})
        data["options"][0]["focused"] = True
        exchange = await self._interact(4, data, member, self.channel_id(1))
        return (await exchange.acknowledgement()).choices

    async def shortcut(self, text, member=1, channel=1, file=None, **changes):
        menu = next(command for command in self.commands if command["type"] == 3)
        channel = self.channel_id(channel, member)
        files = self._attachments(file)
        target = message_object("2", channel, user(str(api.MEMBERS + 99)), text, attachments=files) | changes
        data = {"type": 3, "name": menu["name"], "target_id": "2", "resolved": {"messages": {"2": target}}}
        return await self._interact(2, data, member, channel)

    async def click(self, message, label, member=1):
        data = {"component_type": 2, "custom_id": message.buttons[label]}
        if label in message.in_menus:
            menu = next(
                c
                for c in rules.controls(message.payload)
                if any(o["label"] == label for o in c.get("options", ()))
            )
            data = {"component_type": 3, "custom_id": menu["custom_id"], "values": [message.buttons[label]]}
        return await self._interact(3, data, member, message.channel, message)

    async def submit(self, opened, text):
        box = {"type": 4, "custom_id": opened.form["components"][0]["component"]["custom_id"], "value": text}
        data = {"custom_id": opened.form["custom_id"], "components": [{"type": 18, "component": box}]}
        return await self._interact(5, data, int(opened.member) - api.MEMBERS, opened.channel, opened.source)

    async def remove_bot(self, **changes):
        await self.dispatch("GUILD_DELETE", {"id": GUILD, "guild_id": GUILD, **changes})

    def _invocation(self, name, values):
        """Only what was registered can be invoked."""
        declared = next(command for command in self.commands if command["name"] == name)
        types = {option["name"]: option["type"] for option in declared["options"]}
        options = [{"name": key, "type": types[key], "value": value} for key, value in values.items()]
        return {"type": 1, "name": name, "options": options}

    async def _interact(self, kind, data, member, channel, source=None):
        exchange = self._begin(member, channel, source)
        interaction = {"id": exchange.id, "application_id": BOT, "type": kind, "data": data, "version": 1}
        interaction |= {"token": f"secret-{exchange.id}", "attachment_size_limit": self.file_limit}
        interaction |= {"channel": api.channel_object(channel), "locale": self.locales.get(member, "en-US")}
        if int(channel) >= api.DIRECT:
            interaction |= {"context": 1, "user": user(exchange.member)}
        else:
            permissions = {"permissions": str((member in self.admins) << 4), "user": user(exchange.member)}
            interaction |= {
                "context": 0,
                "guild_id": self._guild_of(member),
                "member": membership() | permissions,
            }
        if source:
            flags = api.EPHEMERAL * source.ephemeral
            interaction["message"] = message_object(source.id, channel, user(BOT), flags=flags)
        return await self._send(exchange, "INTERACTION_CREATE", interaction)

    def _begin(self, member, channel, source=None):
        exchange = self.begin(str(api.MEMBERS + member), channel, source)
        self._latest[channel] = self._latest[self.channel_id(None, member)] = exchange
        return exchange

    async def _send(self, exchange, kind, data):
        exchange.event = {"kind": kind, "data": data}
        await self.repeat(exchange)
        return exchange

    def _guild_of(self, member):
        return api.OTHER_GUILD if member in self.strangers else GUILD

    def _attachments(self, file):
        return [self._attachment(each) for each in (file if isinstance(file, list) else [file]) if each]

    def _attachment(self, file):
        name, data, *content_type = file
        url = self.host_file(data, *content_type)
        return {"id": "1", "filename": name, "size": len(data), "url": url, "proxy_url": url}
