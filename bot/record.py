"""What the log keeps of a turn."""

from datetime import datetime
from typing import Any

from bot.core.query import UNKNOWN
from bot.core.reply import Reply
from bot.turn import Turn
from storage.log import Interaction
from storage.rows import Work
from storage.state import Place


def interaction_of(turn: Turn, reply: Reply, place: Place, time: datetime, latency_ms: float) -> Interaction:
    # A handler that was given a member's words may have put them in a label.
    labels_are_safe = not any(_is_members_text(turn, *given) for given in turn.query.args.items())
    shown = [
        {"position": position, "kind": item.kind, "id": item.id}
        | ({"label": item.label} if item.kind == "topic" and labels_are_safe else {})
        for position, item in enumerate(reply.items, reply.start)
    ]
    return Interaction(
        time=time,
        user=turn.user,
        platform=turn.request.platform,
        workspace=place.workspace,
        lang=turn.lang,
        command=turn.command,
        args={**_without_members_text(turn), **reply.resolved},
        via=turn.request.via,
        status=reply.status,
        latency_ms=round(latency_ms, 3),
        model=" ".join(loaded.version for loaded in turn.models.loaded.values()),
        sample=turn.library.holds_sample(),
        shown=shown,
        parent=turn.query.parent,
        position=turn.query.position,
    )


def _without_members_text(turn: Turn) -> dict[str, Any]:
    logged: dict[str, Any] = {}
    if turn.command == UNKNOWN:
        logged["text_length"] = len(turn.request.text)
    for name, value in turn.query.args.items():
        if _is_members_text(turn, name, value):
            logged[f"{name}_length"] = len(value)
        else:
            logged[name] = value.public_id if isinstance(value, Work) else value
    return logged


def _is_members_text(turn: Turn, name: str, value: object) -> bool:
    arg = turn.commands[turn.command].arg(name)
    return arg is None or arg.is_members_text(value)
