"""Discord's limits, and what a member would see of a message."""

import re

from tests.platforms.loopback.service import require

_COMMAND_NAME = re.compile(r"[-_\w]{1,32}")


def _fits(text, longest):
    return bool(text.strip()) and len(text.encode("utf-16-le")) // 2 <= longest


def _embed_texts(embed):
    texts = {
        256: embed.get("title"),
        4096: embed.get("description"),
        2048: embed.get("footer", {}).get("text"),
    }
    return {longest: text for longest, text in texts.items() if text is not None}


def check_message(message, files, file_limit):
    embeds = message.get("embeds") or []
    require(message.get("content") or embeds or files, "an empty message")
    require(len(message.get("content") or "") <= 2000, "content is too long")
    require(message.get("allowed_mentions", {}).get("parse") == [], "it could ping")
    require(not message["allowed_mentions"].get("replied_user"), "it would ping the member")
    require(len(embeds) <= 10, "too many embeds")
    require(
        sum(len(text) for embed in embeds for text in _embed_texts(embed).values()) + len(asked(message))
        <= 6000,
        "embeds in all",
    )
    require(not asked(message) or _fits(asked(message), 256), "an author's name")
    pictures = [file for file in message.get("attachments") or [] if file["filename"].endswith(".png")]
    require(all(_fits(picture.get("description") or "", 1024) for picture in pictures), "alt text")
    for embed in embeds:
        require(_embed_texts(embed) or "image" in embed, "an empty embed")
        require(all(_fits(text, longest) for longest, text in _embed_texts(embed).items()), "an embed's text")
        if "image" in embed:
            require(
                embed["image"]["url"].removeprefix("attachment://") in files, "an image that is not attached"
            )
    require(all(len(data) <= file_limit for data in files.values()), "a file is too large")
    rows = message.get("components") or []
    require(len(rows) <= 5 and all(0 < len(row["components"]) <= 5 for row in rows), "rows of buttons")
    controls = [control for row in rows for control in row["components"]]
    require(len({control["custom_id"] for control in controls}) == len(controls), "a repeated custom_id")
    require(all(_fits(control["custom_id"], 100) for control in controls), "a custom_id")
    for row in rows:
        for control in row["components"]:
            if "options" in control:
                require(len(row["components"]) == 1, "a menu fills its row")
                _check_menu(control)
            else:
                require(_fits(control["label"], 80), "a button's label")


def _check_menu(menu):
    options = menu["options"]
    require(0 < len({option["value"] for option in options}) == len(options) <= 25, "a menu's options")
    require(_fits(menu["placeholder"], 150), "a menu's placeholder")
    require(all(_fits(o["label"], 100) and _fits(o["value"], 100) for o in options), "an option's text")


def check_modal(modal):
    require(_fits(modal["title"], 45) and _fits(modal["custom_id"], 100), "a modal's title or id")
    require(0 < len(modal["components"]) <= 5, "a modal's components")
    require(
        all(_fits(c["label"], 45) and _fits(c["description"], 100) for c in modal["components"]), "a label"
    )


def check_choices(choices):
    require(len(choices) <= 25, "too many choices")
    require(all(_fits(c["name"], 100) and _fits(c["value"], 100) for c in choices), "a choice's text")


def check_commands(commands):
    slash_commands = [command for command in commands if command["type"] == 1]
    require(len(slash_commands) <= 100, "too many commands")
    require(all(_fits(name, 32) for command in commands for name in _spellings(command, "name")), "a name")
    _check_named(slash_commands)
    for command in slash_commands:
        options = command.get("options", [])
        _check_named(options)
        require(_characters(command) <= 8000, "a command's characters in all")
        required = [option.get("required", False) for option in options]
        require(
            len(options) <= 25 and required == sorted(required, reverse=True), "required options come first"
        )
        for option in options:
            require(not (option.get("choices") and option.get("autocomplete")), "choices beside autocomplete")
            check_choices(option.get("choices", []))


def _characters(declaration):
    """Of each field, the longest spelling counts."""
    fields = [field for field in ("name", "description", "value") if field in declaration]
    parts = declaration.get("options", []) + declaration.get("choices", [])
    return sum(max(map(len, _spellings(declaration, field))) for field in fields) + sum(
        map(_characters, parts)
    )


def _spellings(declaration, field):
    return [declaration[field], *declaration.get(f"{field}_localizations", {}).values()]


def _check_named(declarations):
    names = [name for declaration in declarations for name in set(_spellings(declaration, "name"))]
    require(len(set(names)) == len(names), "a repeated name")
    for name in names:
        require(_COMMAND_NAME.fullmatch(name) and name == name.lower(), f"the name {name}")
    require(
        all(_fits(text, 100) for d in declarations for text in _spellings(d, "description")), "a description"
    )


def visible_text(message):
    texts = [text for embed in message.get("embeds") or [] for text in _embed_texts(embed).values()]
    markdown = "\n".join(filter(None, [message.get("content"), *texts]))
    return re.sub(r"\\(.)|\*\*", lambda match: match[1] or "", markdown)


def asked(message):
    return "".join(embed.get("author", {}).get("name", "") for embed in message.get("embeds") or [])


def controls(message):
    return [control for row in message.get("components") or [] for control in row["components"]]


def buttons(message):
    """The options of menus too."""
    every = [button for control in controls(message) for button in control.get("options", [control])]
    return {button["label"]: button.get("value") or button["custom_id"] for button in every}


def in_menus(message):
    return [option["label"] for control in controls(message) for option in control.get("options", ())]
