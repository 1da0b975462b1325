"""Downloading a public corpus and importing it."""

from collections.abc import Callable
from typing import NamedTuple

from bot.core.errors import OperatorError
from bot.operations.importing import import_batches, language_of
from storage.catalogue import Catalogue
from storage.downloads import Records, Selection, aozora, narou, storybooks, wordnet
from storage.downloads.client import Downloader
from storage.errors import UnreadableFile
from storage.import_report import ImportReport
from storage.importer import require_rows, writing
from storage.readers.entries import entries_of
from storage.readers.records import Batch, ReadOptions
from storage.rows import Kind


class PublicCorpus(NamedTuple):
    fetch: Callable[[Downloader, Selection], Records]
    kinds: tuple[Kind, ...]
    terms: str


CORPORA = {
    "aozora": PublicCorpus(
        aozora.fetch,
        ("songs", "novels", "books"),
        "Texts by Aozora Bunko's volunteers: in the public domain in Japan, but maybe not elsewhere.",
    ),
    "storybooks": PublicCorpus(
        storybooks.fetch,
        ("books",),
        "From Global Storybooks. Each book keeps its own licence and credits; some forbid commercial use.",
    ),
    "narou": PublicCorpus(
        narou.fetch,
        ("novels",),
        "Synopses belong to their authors. Narou asks that copies be refreshed within two weeks.",
    ),
    "wordnet": PublicCorpus(
        wordnet.fetch,
        ("thesaurus",),
        "Japanese WordNet is by NICT, Francis Bond and Takayuki Kuribayashi, and WordNet 3.0 by Princeton "
        "University. Keep their licence notices with any copy.",
    ),
}


def fetch_corpus(
    catalogue: Catalogue,
    name: str,
    downloader: Downloader,
    *,
    kinds: tuple[Kind, ...] = (),
    limit: int | None = None,
    authors: tuple[str, ...] = (),
) -> list[ImportReport]:
    """Every kind that the corpus supplies goes in together, or none does."""
    corpus = CORPORA[name]
    if not set(kinds) <= set(corpus.kinds):
        raise OperatorError(f"{name} supplies {', '.join(corpus.kinds)}.")
    if authors and name != "aozora":
        raise OperatorError("Only aozora can be fetched by author.")
    if limit and name == "wordnet":
        raise OperatorError("wordnet is fetched whole, with no --limit.")

    reports = []
    try:
        supplied = corpus.fetch(downloader, Selection(kinds or corpus.kinds, limit, authors))
        with writing(catalogue):
            for kind, records in supplied.items():
                entries = entries_of(records, ReadOptions(kind, language_of))
                reports.append(import_batches(catalogue, kind, [Batch(name, entries, name)], downloader.step))
            require_rows(reports)
    except UnreadableFile as error:
        raise OperatorError(f"{error}\nIf a download is at fault, --refresh gets it again.") from error
    return reports
