"""Small files for the tests to import."""

import csv
import io
import zipfile

import docx
import openpyxl
from hypothesis import settings
from hypothesis import strategies as st

from storage.readers.entries import entries_of
from storage.readers.files import Document, unpack
from storage.readers.paths import holds_a_text, read_table
from storage.readers.records import Entry, ReadOptions
from storage.readers.texts import read_texts

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
words = st.text("あいうえおかきくけこさしすせそのはをがカナソ表能空海春", min_size=1, max_size=8)
stanzas = st.lists(st.lists(words, min_size=1, max_size=3), min_size=1, max_size=3)

AOZORA = """川べの歌
水野しずく

-------------------------------------------------------
【テキスト中に現れる記号について】

《》：ルビ
（例）蛍《ほたる》
-------------------------------------------------------

［＃３字下げ］夏の部［＃「夏の部」は大見出し］

［＃３字下げ］蛍［＃「蛍」は中見出し］

［＃ここから２字下げ］
蛍《ほたる》がひとつ
青い｜水面《みなも》に※［＃「目＋爭」、第3水準1-88-85］る
［＃ここで字下げ終わり］

［＃ここから中見出し］
渡し舟
　　友に
［＃ここで中見出し終わり］

［＃小見出し］一［＃小見出し終わり］
舟はゆく

［＃小見出し］二［＃小見出し終わり］
舟はかえる［＃「かえる」に傍点］

底本：「川べの歌」みずべ書房
入力：架空の人
青空文庫作成ファイル：
"""
STORYBOOK = """# The Blue Kite

##
Mina had a kite.

##
It flew over the hill.

##
* License: [CC-BY]
* Text: Ann Lee, Bo Kim
* Illustration: Cy Roe
* Language: en
"""


def joined(verses):
    return "\n\n".join("\n".join(lines) for lines in verses)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets, merge=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def read(kind, name, content, **options):
    """The file's rows, and the remarks on it."""
    options = ReadOptions(kind, lambda text: "ja", **options)
    documents = unpack(Document.of_bytes(name, content if isinstance(content, bytes) else content.encode()))
    found = []
    for document in documents:
        is_text = holds_a_text(document, options)
        found += entries_of(
            read_texts([document], kind) if is_text else read_table(document, options), options
        )
    return [e.row for e in found if isinstance(e, Entry)], [e for e in found if not isinstance(e, Entry)]


def songs_of(works):
    return [(work.creator, work.title, work.text) for work in works]


def stored(catalogue, kind="songs"):
    return list(catalogue.works_by_id(catalogue.ids(kind)).values())


def counts(report):
    return report.added, report.changed, report.unchanged, report.skipped


def epub(chapters, metadata=""):
    """`chapters` maps each file's name to its body, in reading order."""
    items = "".join(
        f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in chapters
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    package = f"""<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
        <metadata>{metadata}</metadata><manifest>{items}</manifest><spine>{spine}</spine></package>"""
    pages = {
        f"text/{name}": f"<html><head><title/></head><body>{body}</body></html>"
        for name, body in chapters.items()
    }
    container = '<container><rootfile full-path="text/book.opf"/></container>'
    return zipped({"META-INF/container.xml": container, "text/book.opf": package, **pages})


def word_file(*paragraphs):
    """Each paragraph is the XML of its runs."""
    document, data = docx.Document(), io.BytesIO()
    for runs in paragraphs:
        document.element.body.append(docx.oxml.parse_xml(f"<w:p {docx.oxml.ns.nsdecls('w')}>{runs}</w:p>"))
    document.save(data)
    return data.getvalue()
