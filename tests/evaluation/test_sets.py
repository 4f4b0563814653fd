import json

import pytest

from pivotcomp.errors import PivotcompError, UsageError
from pivotcomp.evaluation.sets import MAX_WORDS, Item, read_set


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


def test_json_lines_as_windows_and_people_write_them(write):
    line = json.dumps({"Source": " Es  regnet. ", "references": "Regen.", "lang": "DE-at"})
    path = write("set.txt", f"\ufeff\r\n{line}\r\n\r\n")
    assert read_set(path, split="Test").items == [Item("Es regnet.", ("Regen.",), "de")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"source": "a"', "one JSON object a line"),
        ("[1]", "one JSON object a line"),
        ("[" * 100_000, "too deep"),
        ('{"text": "a"}', '"source" must hold'),
        ('{"source": "a", "references": [1]}', '"references" must be'),
        ('{"source": "\\ud83d"}', "surrogate"),
        (json.dumps({"source": "a " * (MAX_WORDS + 1)}), "over the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named(write, line, cause):
    with pytest.raises(PivotcompError, match=rf"set\.jsonl, line 2: .*{cause}"):
        read_set(write("set.jsonl", f'{{"source": "a"}}\n{line}\n'))


def test_plain_files_stay_aligned_across_a_blank_source(write):
    references = [write("a.txt", "a1\n\na3\n\n"), write("b.txt", "b1\n\nb3")]
    chosen = read_set(write("s.txt", "s1\n\ns3\n\n\n"), references=references, lang="fr")
    assert chosen.items == [Item("s1", ("a1", "b1"), "fr"), Item("s3", ("a3", "b3"), "fr")]
    assert chosen.read_outputs(write("o.txt", "o1\n\no3\n")) == ["o1", "o3"]


def test_a_short_reference_file_is_refused_with_both_counts(write):
    with pytest.raises(PivotcompError, match=r"r\.txt: 1 lines, but .*s\.txt has 2"):
        read_set(write("s.txt", "a\nb\n"), references=[write("r.txt", "a\n")])


def test_outputs_may_cover_the_set_or_the_split(examples, write):
    dev = read_set(examples / "set.jsonl", split="dev")
    assert dev.read_outputs(write("all.txt", "\n".join("01234567"))) == ["0", "4"]
    assert dev.read_outputs(write("dev.txt", "x\n\n")) == ["x", ""]
    with pytest.raises(PivotcompError, match=r"3 lines, but .* 2 sentences to score, out of 8"):
        dev.read_outputs(write("bad.txt", "x\ny\nz\n"))


def test_an_unknown_split_and_an_empty_set_are_refused(examples, write):
    with pytest.raises(PivotcompError, match="only dev, test"):
        read_set(examples / "set.jsonl", split="train")
    with pytest.raises(PivotcompError, match="holds no sentences"):
        read_set(write("s.txt", "\n"))


def test_moss_folders_at_each_level(write, tmp_path):
    for folder in ("English/News", "German/Ted", "German/News"):
        for name in ("input.txt", *(f"task1_ref{i}" for i in range(5))):
            write(f"moss/{folder}/{name}", "".join(f"{name} {i}\n" for i in range(21)))
    items = read_set(tmp_path, lang="de", split="test").items
    assert [(item.lang, item.domain) for item in items] == [("de", "news"), ("de", "ted")]
    assert items[0].independent_references == tuple(f"task1_ref{i} 20" for i in (0, 1, 2, 4))
    assert read_set(tmp_path / "moss/German", split="test").items == items
    assert read_set(tmp_path / "moss/German/Ted", split="test").items == items[1:]
    with pytest.raises(UsageError, match="holds de, en: choose one with --lang"):
        read_set(tmp_path)
