import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.errors import OperatorError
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


def shelf(numbers, edited=()):
    return songs(*(("A", f"T{n}", f"{n} {RAIN}" + "!" * (n in edited)) for n in numbers))


def titles(catalogue, kind="songs"):
    return sorted(work.title for work in stored(catalogue, kind))


def test_a_file_is_mirrored_and_the_report_names_each_change(catalogue, load):
    load("songs", "a.csv", shelf(range(6)))
    clock = catalogue.clock()
    report = load("songs", "a.csv", shelf(range(1, 7), edited=[2]))
    assert report.changes() == ["Added (1)", "  T6 / A", "Changed (1)", "  T2 / A", "Dropped (1)", "  T0 / A"]
    assert titles(catalogue) == [f"T{n}" for n in range(1, 7)]
    assert catalogue.changed_since("songs", clock) == [3, 7]
    assert not catalogue.changed_since("songs", catalogue.clock())


@pytest.mark.parametrize("name", ["a.csv", "a (1).csv", "week2/a.csv"])
def test_a_large_drop_needs_the_operator_s_word(catalogue, load, name):
    load("songs", "a.csv", shelf(range(9)))
    before = stored(catalogue), catalogue.revisions()
    with pytest.raises(OperatorError, match=r"drop 6 of the 9 rows.*--allow-drop.*--add-only"):
        load("songs", name, shelf([0, 1, 2, 9]))
    assert (stored(catalogue), catalogue.revisions()) == before
    assert load("songs", name, shelf([0, 1, 2, 9]), allow_drop=True).dropped == 6


def test_add_only_drops_and_overwrites_nothing(catalogue, load):
    load("songs", "new.csv", f"id,{HEADER}1,A,X,{RAIN}")
    load("songs", "new.csv", f'id,{HEADER}1,A,X,"{SUN}"', add_only=True)
    assert [work.text for work in stored(catalogue)] == [RAIN, SUN]


def test_a_skipped_row_has_not_left_its_file(catalogue, load):
    load("songs", "a.csv", songs(("A", "X", RAIN), ("A", "Y", SUN)))
    assert not load("songs", "a.csv", f"{HEADER}A,X,{RAIN}\nA,Y,{SUN}").dropped
    assert titles(catalogue) == ["X", "Y"]


@pytest.mark.parametrize("name", ["a (1).csv", "a - コピー.csv", "backup.csv"])
def test_a_copy_doubles_nothing_and_holds_nothing_back(catalogue, load, name):
    load("songs", "a.csv", shelf(range(6)))
    before = stored(catalogue), catalogue.revisions()
    assert counts(load("songs", name, shelf(range(6)))) == (0, 0, 6, 0)
    assert (stored(catalogue), catalogue.revisions()) == before
    assert load("songs", "a.csv", shelf(range(5))).dropped == 1


def test_a_renamed_file_is_the_same_file(catalogue, load, tmp_path):
    load("songs", "a.csv", shelf(range(6)))
    (tmp_path / "a.csv").unlink()
    report = load("songs", "shelf.csv", shelf(range(5), edited=[0]))
    assert (counts(report), report.dropped) == ((0, 1, 4, 0), 1)
    assert [holding.source for holding in catalogue.holdings()] == ["shelf.csv"]


def test_a_work_in_two_files_stays_until_it_has_left_both(catalogue, load):
    load("songs", "all.csv", shelf(range(6)))
    load("songs", "best.csv", shelf([0, 1]))
    assert not load("songs", "all.csv", shelf(range(1, 6))).dropped
    assert load("songs", "best.csv", shelf([1])).named["dropped"] == ["T0 / A"]


def test_an_export_of_several_files_holds_nothing_back(load):
    load("songs", "a.csv", shelf(range(4)))
    load("songs", "b.csv", shelf(range(4, 8)))
    load("songs", "everything.csv", shelf(range(8)))
    assert load("songs", "a.csv", shelf(range(3))).dropped == 1


def test_a_folder_that_holds_a_file_and_its_later_copy_keeps_the_rows_of_both(catalogue, write):
    folder = write("all/a.csv", shelf(range(5))).parent
    import_paths(catalogue, "songs", [folder])
    write("all/a (1).csv", shelf(range(1, 6)))
    for _ in range(2):
        assert not import_paths(catalogue, "songs", [folder]).dropped
        assert len(stored(catalogue)) == 6


def test_files_that_leave_a_folder_leave_the_catalogue(catalogue, write):
    gone = [write("all/A/X.txt", RAIN), write("all/more.csv", shelf([0]))]
    folder = write("all/A/Y.txt", SUN).parents[1]
    import_paths(catalogue, "songs", [folder, write("all-else.csv", shelf([1]))])
    for path in gone:
        path.unlink()
    assert import_paths(catalogue, "songs", [folder], allow_drop=True).dropped == 2
    assert titles(catalogue) == ["T1", "Y"]


def test_rows_numbered_anew_keep_their_works(catalogue, load):
    load(
        "songs",
        "a.csv",
        f"id,{HEADER}" + table([(1, "A", "X", RAIN), (2, "A", "Y", SUN), (3, "A", "Z", WIND)]),
    )
    load("songs", "a.csv", f"id,{HEADER}" + table([(2, "A", "Z", WIND), (1, "A", "Y", SUN)]))
    assert [(work.id, work.external_id) for work in stored(catalogue)] == [(2, "1"), (3, "2")]


def test_one_isbn_is_one_book_and_no_file_blanks_what_another_knows(catalogue, load):
    full = "ISBN,title,text\n4-00-310101-4,Rain,it rains\nなし,Sun,it shines\nなし,Wind,it blows"
    load("books", "a.csv", full)
    load("books", "b.csv", "ISBN,title,author,shelf\n９７８４００３１０１０１８,Rain,Ann Lee,E/L")
    load("books", "a.csv", full)
    rain, *others = stored(catalogue, "books")
    assert (rain.text, rain.shelf, rain.authors, len(others)) == ("it rains", "E/L", ("Ann Lee",), 2)
    assert catalogue.identified("ISBN 978-4-00-310101-8") == catalogue.identified("＃1") == [rain.id]


def test_pairs_are_mirrored_too(catalogue, load):
    load("dictionary", "a.csv", "ja,en\n猫,cat\n犬,dgo")
    assert load("dictionary", "a.csv", "ja,en\n猫,cat\n犬,dog").dropped == 1
    assert not load("dictionary", "other/a.csv", "ja,en\n鳥,bird").dropped
    assert [pair.left for pair in catalogue.pairs("dictionary")] == ["cat", "dog", "bird"]


@seeded
@given(st.permutations(range(4)))
def test_the_order_of_imports_changes_neither_artists_nor_the_order_of_works(order):
    files = [
        ("songs", songs(("the owls", "X", RAIN), ("宮澤　花", "Y", SUN))),
        ("songs", songs(("The Owls feat. 宮沢花", "Z", WIND), ("Hana Miyazawa", "W", RAIN))),
        ("songs", songs(("THE  OWLS", "V", SUN), ("宮沢花", "U", WIND))),
        ("aliases", "name,alias\n宮沢花,Hana Miyazawa"),
    ]
    with tempfile.TemporaryDirectory() as folder:
        catalogue = Catalogue(Path(folder, "catalogue.db"))
        for number in (*order, *order):
            (path := Path(folder, f"{number}.csv")).write_text(files[number][1])
            import_paths(catalogue, files[number][0], [path])
        works = [(work.creator, work.title) for work in catalogue.works("songs", "en")]
        assert works == [*(("The Owls", title) for title in "VXZ"), *(("宮沢花", title) for title in "UWY")]
        catalogue.close()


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
    assert counts(load("books", "b.csv", other)) == (2, 0, 0, 0)
    assert counts(load("books", "b.csv", other)) == (0, 0, 2, 0)
    named = {work.title: work.external_id for work in stored(catalogue, "books")}
    assert named == {"Rains": "1", "雨": "1", "Star": "2", "Moon": None}


@pytest.mark.parametrize(
    ("kind", "header", "start"),
    [("reviews", "id,rating,text", "1,5"), ("songs", f"id,{HEADER}", "1,A,Untitled")],
)
def test_files_that_each_count_from_one_keep_their_rows(catalogue, load, kind, header, start):
    texts = ["I would buy it again", "I would never buy that"]
    for _ in range(2):
        for number, text in enumerate(texts):
            load(kind, f"vol{number}.csv", f"{header.strip()}\n{start},{text}")
    assert [work.text for work in stored(catalogue, kind)] == texts


def test_a_table_added_to_a_folder_overwrites_no_other(catalogue, write):
    folder = write("all/b.csv", f"id,{HEADER}1,A,X,{RAIN}").parent
    import_paths(catalogue, "songs", [folder])
    write("all/a.csv", f"id,{HEADER}1,B,Y,a quiet silver night\n2,B,Z,la")
    import_paths(catalogue, "songs", [folder])
    assert titles(catalogue) == ["X", "Y", "Z"]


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
    st.tuples(
        st.sampled_from(["", "1", "2", "3"]),
        st.sampled_from("AB"),
        st.sampled_from("XY"),
        st.sampled_from([RAIN, f"{RAIN}!", SUN, WIND]),
    ),
    min_size=1,
    unique_by=(lambda row: row[0] or row, lambda row: row[1:]),
)


@settings(seeded, max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(["a/songs", "b/songs", "c/more"]), rows), min_size=1, max_size=5))
def test_after_any_history_the_file_is_in_the_catalogue(history):
    with tempfile.TemporaryDirectory() as folder:
        catalogue = Catalogue(Path(folder, "catalogue.db"))
        for name, held in history:
            path = Path(folder, f"{name}.csv")
            path.parent.mkdir(exist_ok=True)
            path.write_text(f"id,{songs(*held)}")
            assert sum(counts(import_paths(catalogue, "songs", [path], allow_drop=True))) == len(held)
            assert {row[1:] for row in held} <= set(songs_of(stored(catalogue)))
            again = import_paths(catalogue, "songs", [path])
            assert (again.added, again.dropped) == (0, 0)
        if len({name for name, _ in history}) == 1:
            assert len(stored(catalogue)) == len(held) == again.unchanged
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
import os, pathlib, sys
from bot.operations.importing import import_paths
from storage.catalogue import Catalogue
step = lambda doing: doing.startswith("2,500") and os._exit(9)
import_paths(Catalogue(pathlib.Path(sys.argv[1])), "songs", [sys.argv[2]], lang="en", step=step)
"""


def test_a_killed_import_changes_nothing(catalogue, load, write):
    load("songs", "s.csv", songs(("A", "X", RAIN)), source=SAMPLE_SOURCE)
    path = write("big.csv", songs(*(("B", number, SUN * 100) for number in range(3000))))
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, catalogue.path, path], cwd=Path(__file__).parents[2]
    )
    assert killed.returncode == 9
    assert songs_of(stored(catalogue)) == [("A", "X", RAIN)] and catalogue.problem() is None


def test_a_text_is_one_work_alone_in_its_folder_or_copied(catalogue, load, write, tmp_path):
    write("lyrics/A/Sun.txt", SUN)
    load("songs", "lyrics/A/Rain.txt", RAIN)
    write("lyrics/A/Rain.txt", f"{RAIN}!")
    assert counts(import_paths(catalogue, "songs", [tmp_path / "lyrics"])) == (1, 1, 0, 0)
    assert counts(load("songs", "lyrics/A/Sun.txt", f"oh {SUN}")) == (0, 1, 0, 0)
    assert counts(load("songs", "elsewhere/A - Rain (1).txt", f"{RAIN}!")) == (0, 0, 1, 0)
    for name, text in [("Rain - Copy", f"{RAIN}!"), ("Rain のコピー", f"{RAIN}!"), ("Rain (2)", WIND)]:
        write(f"lyrics/A/{name}.txt", text)
    assert counts(import_paths(catalogue, "songs", [tmp_path / "lyrics"])) == (1, 0, 2, 2)
    assert [song.title for song in stored(catalogue)] == ["Rain", "Sun", "Rain (2)"]


def test_a_renamed_text_doubles_nothing(catalogue, load, tmp_path):
    load("novels", "draft.txt", RAIN)
    (tmp_path / "draft.txt").unlink()
    load("novels", "Rain.txt", RAIN)
    assert [(novel.id, novel.title) for novel in stored(catalogue, "novels")] == [(1, "Rain")]


def test_an_isbn_in_the_wrong_row_overwrites_nothing(catalogue, load):
    load("books", "a.csv", f"isbn,title,summary\n0306406152,Owls,{RAIN}")
    load("books", "b.csv", f'isbn,title,summary\n978-0-306-40615-7,Badger,"{WIND}"')
    assert [book.title for book in stored(catalogue, "books")] == ["Owls", "Badger"]


def test_an_isbn_is_one_book_whatever_stands_beside_it(load):
    rows = [
        ("isbn", "title"),
        ("0306406152 (pbk.)", "Owls"),
        ("306406152", "Owls"),
        ("9780306406157", "Owls"),
    ]
    assert counts(load("books", "a.csv", table(rows))) == (1, 0, 0, 2)


def test_untitled_poems_of_two_files_stay_apart_whatever_their_ids(catalogue, load):
    for number, text in enumerate((RAIN, SUN)):
        load("songs", f"vol{number}.csv", f'id,{HEADER}poem-0001,A,Untitled,"{text}"')
    assert [work.text for work in stored(catalogue)] == [RAIN, SUN]


def test_a_namesake_file_that_shares_some_rows_drops_none_unasked(catalogue, load):
    load("songs", "jazz/songs.csv", shelf(range(4)))
    with pytest.raises(OperatorError, match="drop 2 of the 4 rows"):
        load("songs", "rock/songs.csv", shelf(range(2, 6)))
    assert load("songs", "rock/songs.csv", shelf(range(2, 6)), add_only=True).added == 2
    assert len(stored(catalogue)) == 6


def test_a_later_file_edits_the_work_that_has_its_id_title_and_artist(load):
    load("songs", "week1/a.csv", f"id,{HEADER}1,A,X,{RAIN}")
    assert counts(load("songs", "week2/a.csv", f"id,{HEADER}1,A,X,{RAIN} all night long")) == (0, 1, 0, 0)
