"""`meguri align`."""

import itertools
from pathlib import Path

import click

from adapters.cli.wiring import open_library

_DOCUMENT = click.Path(exists=True, dir_okay=False, path_type=Path)
_LANGUAGE_PAIRS = {"-".join(langs): langs for langs in itertools.permutations(("ja", "en", "de"), 2)}


@click.command()
@click.argument("first", type=_DOCUMENT)
@click.argument("second", type=_DOCUMENT)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="A new file; else standard output.")
@click.option("--lang", type=click.Choice(_LANGUAGE_PAIRS), help="The files' languages; else detected.")
@click.option("--all", "keep_all", is_flag=True, help="Keep pairs that share few words, too.")
def align(first: Path, second: Path, output: Path | None, lang: str | None, keep_all: bool) -> None:
    """Pair up the sentences of two versions of a document, as a table that can be imported.

    \b
      meguri align story_ja.txt story_en.txt -o story.tsv
      meguri import parallel story.tsv
    """
    from bot.operations.align import align_files

    if output and output.exists():
        raise click.ClickException(f"{output} exists already. Choose another name.")
    aligned = align_files(open_library(), (first, second), _LANGUAGE_PAIRS.get(lang or ""), keep_all)
    if output:
        output.write_text(aligned.as_tsv(), encoding="utf-8")
    else:
        click.echo(aligned.as_tsv(), nl=False)
    counts = " and ".join(
        f"{count:,} {name}" for count, name in zip(aligned.sentences, aligned.langs, strict=True)
    )
    left_out = f" Left out as doubtful: {aligned.doubtful:,} (--all keeps them)." if aligned.doubtful else ""
    click.echo(f"Pairs: {len(aligned.pairs):,}, from {counts} sentences.{left_out}", err=True)
