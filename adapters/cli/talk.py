"""`meguri chat` and `meguri ask`."""

import contextlib
from pathlib import Path
from typing import BinaryIO

import click

from adapters.cli.wiring import open_bot


@click.command()
def chat() -> None:
    """Chat in the terminal. Piped input is read a message to a line."""
    from adapters.terminal import Chat

    with contextlib.suppress(ImportError):
        import readline  # noqa: F401  (gives input() history and editing, where the system has it)
    Chat(open_bot()).run()


@click.command()
@click.argument("text", required=False)
@click.option(
    "--file", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Attach this file."
)
@click.option("--json", "as_json", is_flag=True, help="Print the reply as JSON.")
@click.option(
    "--chart", type=click.Path(dir_okay=False, path_type=Path), help="Save the reply's chart as a PNG."
)
@click.option("--batch", type=click.File("rb"), help="Answer a file of JSON Lines; - is standard input.")
def ask(
    text: str | None, file: Path | None, as_json: bool, chart: Path | None, batch: BinaryIO | None
) -> None:
    """Send one message and print the reply.

    \b
      meguri ask "push a phrase about youth"
      meguri ask "tags for this novel" --file draft.txt --json
    """
    if (batch is None) == (text is None and file is None):
        raise click.UsageError("Give either a message or --batch.")
    from adapters import terminal

    # Under an ASCII locale, Python hands over an argument's other bytes as lone surrogates.
    text = text and text.encode(errors="surrogateescape").decode(errors="replace")
    bot = open_bot()
    if batch is not None:
        for reply in terminal.answer_batch(bot, batch):
            click.echo(terminal.as_json(reply))
        return
    reply = bot.handle(terminal.request(text=text or "", attachment=terminal.attach(file) if file else None))
    click.echo(terminal.as_json(reply) if as_json else terminal.as_text(reply))
    if chart and reply.chart:
        chart.write_bytes(reply.chart.draw())
    elif chart:
        click.echo(f"This reply has no chart, so {chart} was not written.", err=True)
