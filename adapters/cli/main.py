"""The `meguri` command. Each subcommand's module is imported only when it runs, so that help is instant."""

import importlib
import io
import os
import sys

import click

# name: (module in this package, its click command, one line of help)
SUBCOMMANDS = {
    "chat": ("talk", "chat", "Chat in the terminal."),
    "ask": ("talk", "ask", "Send one message, or a batch, and print the reply."),
    "serve": ("serve", "serve", "Run on Slack, Discord or both."),
    "import": ("importing", "import_", "Add files to the catalogue."),
    "fetch": ("fetch", "fetch", "Download and import a public corpus."),
    "remove": ("remove", "remove", "Take down a work, an artist or a source."),
    "takedowns": ("remove", "takedowns", "List what stays down, or lift a takedown."),
    "export": ("importing", "export", "Write the catalogue as CSV or JSON Lines."),
    "align": ("align", "align", "Pair up the sentences of two versions of a document."),
    "train": ("models", "train", "Train whatever has new data."),
    "evaluate": ("models", "evaluate", "Run a paper's experiment on the catalogue."),
    "topics": ("topics", "topics", "List, rename and correct lyric topics."),
    "notes": ("notes", "notes", "Check and correct books' content notes."),
    "status": ("upkeep", "status", "Show what is imported and trained."),
    "doctor": ("upkeep", "doctor", "Check tokens, data and models."),
    "backup": ("upkeep", "backup", "Save everything to one file, even while serving."),
    "restore": ("upkeep", "restore", "Fill a new home from a backup."),
    "repair": ("upkeep", "repair", "Salvage a damaged database, or go on without a lost file."),
    "manifest": ("serve", "manifest", "Print the Slack app manifest."),
    "logs": ("logs", "logs", "Export or erase the interaction log."),
    "report": ("logs", "report", "Write the usage analysis."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in SUBCOMMANDS:
            return None
        module, attribute, _ = SUBCOMMANDS[cmd_name]
        command: click.Command = getattr(importlib.import_module(f"adapters.cli.{module}"), attribute)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, _, summary) in SUBCOMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        import sqlite3

        from adapters.caches import find_room_for_caches
        from adapters.cli.wiring import load_settings
        from bot.core.errors import OperatorError
        from storage.errors import StorageError

        try:
            find_room_for_caches(lambda: load_settings().home)
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of its output has gone
        except (OperatorError, StorageError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except sqlite3.Error as error:
            from storage.database import is_busy

            advice = (
                "Try again when the other command has finished" if is_busy(error) else "Run `meguri doctor`"
            )
            raise click.ClickException(f"A database failed: {error}. {advice}.") from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="meguri")
def cli() -> None:
    """Find lyrics, novels and picture books, in Japanese and English.

    All state lives in MEGURI_HOME, by default your user data folder.
    """


def main() -> None:
    # The work is spread over threads and processes already; BLAS's own threads would only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="meguri")
