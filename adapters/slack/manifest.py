"""The app as Slack must know it."""

from collections.abc import Mapping
from typing import Any

from bot.core.command import Command
from bot.core.locale import say

SHORTCUT = "ask_meguri"
SCOPES = (
    "app_mentions:read",
    "chat:write",
    "commands",
    "files:read",
    "files:write",
    "im:history",
    "im:write",
    "users:read",
)
_EVENTS = ("app_home_opened", "app_mention", "app_uninstalled", "message.im", "tokens_revoked")


def app_manifest(commands: Mapping[str, Command], lang: str) -> dict[str, Any]:
    slash_command = {
        "command": "/meguri",
        "description": say(lang, "platforms.sentence"),
        "usage_hint": " | ".join(name for name, command in commands.items() if not command.hidden),
        "should_escape": False,
    }
    shortcut = {
        "name": say(lang, "platforms.shortcut"),
        "type": "message",
        "callback_id": SHORTCUT,
        "description": say(lang, "platforms.shortcut_help"),
    }
    return {
        "display_information": {"name": "meguri", "description": say(lang, "platforms.description")},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "meguri", "always_online": False},
            "shortcuts": [shortcut],
            "slash_commands": [slash_command],
        },
        "oauth_config": {"scopes": {"bot": list(SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(_EVENTS)},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }
