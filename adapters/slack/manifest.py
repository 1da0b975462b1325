"""The app as Slack must know it."""

from collections.abc import Mapping
from typing import Any

from adapters.layout import clip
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
ASSISTANT_SCOPE = "assistant:write"  # for the pane's suggested prompts; all else works without it
_LONGEST_HINT = 1000
_EVENTS = ("app_home_opened", "app_mention", "app_uninstalled", "message.im", "tokens_revoked")


def app_manifest(commands: Mapping[str, Command], lang: str, assistant: bool = True) -> dict[str, Any]:
    names = " | ".join(name for name, command in commands.items() if not command.hidden)
    pane = {"agent_view": {"agent_description": say(lang, "platforms.description")}}
    slash_command = {
        "command": "/meguri",
        "description": say(lang, "platforms.sentence"),
        "usage_hint": clip(names, _LONGEST_HINT),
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
            **(pane if assistant else {}),
            "bot_user": {"display_name": "meguri", "always_online": False},
            "shortcuts": [shortcut],
            "slash_commands": [slash_command],
        },
        "oauth_config": {"scopes": {"bot": sorted([*SCOPES, ASSISTANT_SCOPE] if assistant else SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(_EVENTS)},
            "interactivity": {"is_enabled": True},
            "org_deploy_enabled": False,
            "socket_mode_enabled": True,
            "token_rotation_enabled": False,
        },
    }
