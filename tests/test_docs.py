import re
from pathlib import Path

import pytest

from adapters.cli.main import SUBCOMMANDS
from bot.commands import all_commands
from bot.core.locale import LANGUAGES, wording
from bot.core.settings import Settings
from storage.usage import Row

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def command_table():
    rows = []
    for name, command in all_commands().items():
        if not command.hidden:
            needed = {arg.name for arg in command.args if arg.required} | set(command.one_of)
            args = (
                f"`{arg.name}`"
                + "?" * (arg.name not in needed)
                + (f" ({', '.join(arg.choices)})" if arg.choices else "")
                for arg in command.args
                if arg in command.member_args
            )
            examples = "<br>".join(wording(lang)[f"commands.{name}.example"] for lang in LANGUAGES[::-1])
            rows.append(
                f"| `{name}` | {wording('en')[f'commands.{name}.help']} | {', '.join(args)} | {examples} |"
            )
    return "\n".join(rows)


def test_the_command_table_is_the_declared_one():
    assert command_table() in page("commands"), f"Put this in docs/commands.md:\n{command_table()}"


def test_every_subcommand_setting_and_column_is_documented():
    assert [name for name in SUBCOMMANDS if f"`meguri {name}" not in page("commands")] == []
    assert [name for name in Settings.model_fields if f"{name.upper()}`" not in page("settings")] == []
    assert [name for name in Row._fields if f"| `{name}` |" not in page("usage")] == []


@pytest.mark.parametrize("path", [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


def test_the_notebook_prints_what_it_says(capsys):
    cells, variables = re.findall(r"```python\n(.*?)```\s+```\n(.*?)```", page("notebook"), re.DOTALL), {}
    assert len(cells) == 2
    for code, output in cells:
        exec(code, variables)
        assert capsys.readouterr().out == output
