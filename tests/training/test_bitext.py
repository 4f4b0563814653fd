import gzip

import pytest

from pivotcomp.errors import PivotcompError
from pivotcomp.training.bitext import read_bitext

PAIRS = [("One café.", "Un café."), ("Two words", "Deux mots")]


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    text = "One cafe\u0301.\tUn café.\t\r\n\t\t\r\n\r\nalone\t\r\n Two  words\tDeux mots \t\r\n"
    (tmp_path / "a,b.tsv").write_bytes(text.encode("utf-8-sig"))
    assert list(read_bitext(str(tmp_path / "a,b.tsv"))) == PAIRS


def test_two_aligned_files_one_compressed(tmp_path):
    (tmp_path / "a.en").write_text("One café.\n\nTwo\twords\n\n\n", encoding="utf-8")
    (tmp_path / "a.fr.gz").write_bytes(gzip.compress("Un café.\nseul\nDeux mots".encode()))
    assert list(read_bitext(f"{tmp_path}/a.en,{tmp_path}/a.fr.gz")) == PAIRS


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("three,two", "misaligned bitext: three has 3 lines, but two has 2"),
        ("two,three", "misaligned bitext: two has 2 lines, but three has 3"),
        ("three", "three, line 2: .* 0 tabs"),
        ("two", "two, line 2: .* 2 tabs"),
        ("two,absent", "absent: no such file"),
    ],
)
def test_bad_bitext_names_its_cause(tmp_path, monkeypatch, spec, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "three").write_text("a\tb\nc\nd\n")
    (tmp_path / "two").write_text("a\tb\nc\td\te\n")
    with pytest.raises(PivotcompError, match=cause):
        list(read_bitext(spec))
