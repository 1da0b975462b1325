"""What `meguri doctor` says about Slack."""

from adapters.slack.api import FAILURES, Api, error_code, new_session
from adapters.slack.manifest import ASSISTANT_SCOPE, SCOPES
from bot.core.errors import OperatorError
from bot.core.settings import Settings
from bot.operations.doctor import Finding


async def check(settings: Settings) -> list[Finding]:
    findings = []
    try:
        async with new_session() as session:
            api = Api(settings, session)
            identity = await api.identity()
            findings.append(Finding(True, "Slack bot token", f"Installed in {identity.get('team')}."))
            findings.append(_scopes(api.scopes))
            await api.socket_address()
            findings.append(Finding(True, "Slack app token", "Opens Socket Mode connections."))
    except OperatorError as rejection:
        findings.append(Finding(False, "Slack tokens", str(rejection)))
    except FAILURES as error:
        findings.append(Finding(False, "Slack", f"No answer ({error_code(error)}). Check the network."))
    return findings


def _scopes(granted: frozenset[str]) -> Finding:
    mend = "Paste the output of `meguri manifest` under App Manifest, then reinstall the app."
    if missing := sorted(set(SCOPES) - granted):
        return Finding(False, "Slack scopes", f"Missing {', '.join(missing)}. {mend}")
    if ASSISTANT_SCOPE not in granted:
        gain = f"A new manifest would add the assistant pane, with suggested prompts ({ASSISTANT_SCOPE})."
        return Finding(True, "Slack scopes", f"All that are needed are granted. {gain} {mend}")
    return Finding(True, "Slack scopes", "All granted.")
