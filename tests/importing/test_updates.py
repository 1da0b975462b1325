import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.operations.importing import import_paths
from storage.catalogue import Catalogue
from storage.errors import UnreadableFile
from storage.rows import SAMPLE_SOURCE, Alias, SemanticClass
from tests.importing.making import counts, seeded, songs_of, stored, table

HEADER = "artist,title,lyrics\n"
RAIN, SUN, WIND = "the rain falls on my roof", "golden morning, wake up", "blow, cold wind, blow"


def songs(*rows):
    return HEADER + table(rows)


def test_importing_twice_changes_nothing(catalogue, load):
    text = songs(("A", "Untitled", RAIN), ("A", "Untitled", SUN))
    assert counts(load("songs", "a.csv", text)) == (2, 0, 0, 0)
    before = stored(catalogue), catalogue.revisions()
    assert counts(load("songs", "a.csv", text)) == (0, 0, 2, 0)
    assert (stored(catalogue), catalogue.revisions()) == before


def test_edits_keep_each_work_s_number(catalogue, load):
    load("songs", "a.csv", songs(("A", "X", RAIN), ("A", "X", SUN), ("A", "Wnid", WIND), ("B", "Y", "la")))
    edited = [("A", "X", f"{RAIN}!"), ("A", "X", f"oh {SUN}"), ("A", "Wind", WIND), ("B", "Y", "hum")]
    assert counts(load("songs", "a.csv", songs(*reversed(edited)))) == (0, 4, 0, 0)
    assert songs_of(stored(catalogue)) == edited


def test_an_ambiguous_edit_is_reported_and_loses_nothing(catalogue, load):
    load("songs", "a.csv", songs(("A", "X", RAIN), ("A", "X", SUN)))
    report = load("songs", "a.csv", songs(("A", "X", WIND)))
    assert [work.text for work in stored(catalogue)] == [RAIN, SUN, WIND]
    assert "ambiguous" in report.remarks()[0] and "a.csv, row 2" in report.remarks()[1]


def test_two_files_of_one_name_do_not_overwrite_each_other(catalogue, load):
    for _ in range(2):
        load("songs", "a/songs.csv", songs(("A", "X", "words of a")))
        load("songs", "b/songs.csv", songs(("A", "X", "words of b")))
    assert counts(load("songs", "b/songs.csv", songs(("A", "X", "new words")))) == (0, 1, 0, 0)
    assert [work.text for work in stored(catalogue)] == ["words of a", "new words"]


def test_a_moved_file_is_still_the_same_file(load):
    load("songs", "a/songs.csv", songs(("A", "X", RAIN), ("A", "Y", SUN)))
    assert counts(load("songs", "b/songs.csv", songs(("A", "X", RAIN), ("A", "Y", WIND)))) == (0, 1, 1, 0)


def test_reviews_that_share_a_title_are_different_reviews(load):
    load("reviews", "a.csv", table([("title", "text"), ("Great", RAIN)]))
    assert counts(load("reviews", "a.csv", table([("title", "text"), ("Great", SUN)]))) == (1, 0, 0, 0)


def test_duplicates_are_reported(load):
    report = load("songs", "a.csv", songs(("A", "X", RAIN), ("A", "X", RAIN)))
    assert counts(report) == (1, 0, 0, 1)
    assert "row 3: same as" in report.remarks()[1]


def test_ids(catalogue, load):
    first = "id,title,text\n1,Rain,it rains on the hill\n1,雨,あめがふる\n1,Snow,it snows on the town\n"
    assert counts(load("books", "a.csv", first)) == (2, 0, 0, 1)
    assert counts(load("books", "new.csv", "id,title,text\n1,Rains,it rains on the hills\n")) == (0, 1, 0, 0)
    other = "id,title,text\n1,Moon,a quiet silver night\n2,Star,one is bright\n"
    assert counts(load("books", "b.csv", other)) == (1, 0, 0, 1)
    assert counts(load("books", "b.csv", other, columns={"id": ""})) == (1, 0, 1, 0)
    assert [work.title for work in stored(catalogue, "books")] == ["Rains", "雨", "Star", "Moon"]


@pytest.mark.parametrize(
    ("kind", "header", "first", "second"),
    [("reviews", "id,rating,text", "1,5", "1,2"), ("songs", "id,artist,title,lyrics", "1,A,X", "1,B,X")],
)
def test_files_that_each_count_from_one_keep_their_rows(catalogue, load, kind, header, first, second):
    load(kind, "a.csv", f"{header}\n{first},{RAIN}")
    with pytest.raises(UnreadableFile, match="belongs to a work from another file"):
        load(kind, "b.csv", f"{header}\n{second},a quiet silver night")
    assert [work.text for work in stored(catalogue, kind)] == [RAIN]


def test_a_like_review_in_another_file_is_another_review(load):
    load("reviews", "a.csv", "id,text\n1,I would buy it again")
    assert counts(load("reviews", "b.csv", "id,text\n1,I would not buy it again\n2,Fine")) == (1, 0, 0, 1)


def test_a_table_added_to_a_folder_overwrites_no_other(catalogue, write):
    folder = write("all/b.csv", f"id,{HEADER}1,A,X,{RAIN}").parent
    import_paths(catalogue, "songs", [folder])
    write("all/a.csv", f"id,{HEADER}1,B,Y,a quiet silver night\n2,B,Z,la")
    import_paths(catalogue, "songs", [folder])
    assert [work.title for work in stored(catalogue)] == ["X", "Z"]


def test_isbns_that_excel_rounded_cost_no_book(catalogue, load):
    load("books", "a.csv", "ISBN,title,text\n9784834000825,Rain,it rains\n9784834000832,Sun,it shines")
    rows = "9.78483E+12,Rain,it rains\n9.78483E+12,Sun,it shines\n9.78483E+12,Wind,it blows"
    report = load("books", "a.csv", f"ISBN,title,text\n{rows}")
    assert counts(report) == (1, 0, 2, 0) and "rounded" in report.remarks()[0]
    ids = [work.external_id for work in stored(catalogue, "books")]
    assert ids == ["9784834000825", "9784834000832", None]


def test_a_linked_folder_is_read_and_a_loop_is_not_followed(catalogue, write):
    folder = write("lyrics/A/X.txt", RAIN).parents[1]
    (folder / "B").symlink_to(write("elsewhere/Y.txt", SUN).parent)
    (folder / "A" / "again").symlink_to(folder)
    import_paths(catalogue, "songs", [folder])
    assert songs_of(stored(catalogue)) == [("A", "X", RAIN), ("B", "Y", SUN)]


def test_a_file_may_gain_ids(catalogue, load):
    load("songs", "a.csv", songs(("A", "X", RAIN)))
    assert counts(load("songs", "a.csv", f"id,{HEADER}s1,A,X,{RAIN}")) == (0, 1, 0, 0)
    assert [(work.id, work.external_id) for work in stored(catalogue)] == [(1, "s1")]


rows = st.lists(
    st.tuples(st.sampled_from("AB"), st.sampled_from("XY"), st.sampled_from([RAIN, SUN, WIND])), min_size=1
)


@seeded
@given(st.lists(st.tuples(st.sampled_from("ab"), rows), min_size=1, max_size=4))
def test_after_any_history_the_file_is_in_the_catalogue(history):
    with tempfile.TemporaryDirectory() as folder:
        catalogue = Catalogue(Path(folder, "catalogue.db"))
        for parent, held in history:
            path = Path(folder, parent, "songs.csv")
            path.parent.mkdir(exist_ok=True)
            path.write_text(songs(*held))
            assert sum(counts(import_paths(catalogue, "songs", [path]))) == len(held)
            assert set(held) <= set(songs_of(stored(catalogue)))
            assert counts(import_paths(catalogue, "songs", [path]))[:3] == (0, 0, len(set(held)))
        catalogue.close()


def test_real_works_end_the_whole_sample(catalogue, load):
    load("songs", "s.csv", songs(("A", "X", RAIN)), source=SAMPLE_SOURCE)
    load("aliases", "s.csv", "name,alias\nA,a\nB,b", source=SAMPLE_SOURCE)
    assert not load("aliases", "real.csv", "name,alias\nB,b").ended_sample
    with pytest.raises(UnreadableFile, match="Nothing could be imported"):
        load("books", "b.csv", "title,text\nT,")
    assert load("books", "b.csv", "title,text\nT,x", dry_run=True).ended_sample
    assert catalogue.holds_sample() and not catalogue.holds("books")
    before = catalogue.revisions()
    assert load("books", "b.csv", "title,text\nT,x").ended_sample
    assert not stored(catalogue) and list(catalogue.aliases()) == [Alias("B", "b")]
    assert catalogue.revisions()["songs"] != before["songs"]


def test_a_class_has_one_parent(catalogue, load):
    assert counts(load("thesaurus", "a.csv", "class,parent,label\nc,a,cat\nc,b,cat")) == (1, 0, 0, 1)
    assert counts(load("thesaurus", "a.csv", "class,parent,label\nc,b,cat")) == (0, 1, 0, 0)
    assert list(catalogue.classes()) == [SemanticClass("c", "b", "cat")]


def test_one_bad_file_undoes_them_all(catalogue, write):
    paths = [write("a.csv", songs(("A", "X", RAIN))), write("b.csv", f'{HEADER}A,Y,"open')]
    with pytest.raises(UnreadableFile):
        import_paths(catalogue, "songs", paths)
    assert not stored(catalogue) and not catalogue.revisions()
    assert import_paths(catalogue, "songs", paths[:1]).added == 1


KILLED = """
import itertools, os, pathlib, sys
from bot.operations.importing import import_paths
from storage.catalogue import Catalogue
rows = itertools.count()
on_row = lambda: next(rows) == 2900 and os._exit(9)
import_paths(Catalogue(pathlib.Path(sys.argv[1])), "songs", [sys.argv[2]], lang="en", on_row=on_row)
"""


def test_a_killed_import_changes_nothing(catalogue, load, write):
    load("songs", "s.csv", songs(("A", "X", RAIN)), source=SAMPLE_SOURCE)
    path = write("big.csv", songs(*(("B", number, SUN * 100) for number in range(3000))))
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, catalogue.path, path], cwd=Path(__file__).parents[2]
    )
    assert killed.returncode == 9
    assert songs_of(stored(catalogue)) == [("A", "X", RAIN)] and catalogue.problem() is None
