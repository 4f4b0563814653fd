import json
import os
from pathlib import Path

import pytest
import safetensors
import safetensors.numpy

from pivotcomp import PivotcompError
from pivotcomp.syntax.parser import SHIPPED, accuracy, load_parser
from pivotcomp.syntax.treebank import read_treebank


@pytest.mark.parametrize(
    ("lang", "text", "heads"),
    [
        ("en", "The council closed the old bridge", [1, 2, -1, 5, 5, 2]),
        ("fr", "Le conseil a fermé l'ancien pont", [1, 3, 3, -1, 6, 6, 3]),
        ("de", "Der Rat hat die Brücke geschlossen", [1, 5, 5, 4, 5, -1]),
    ],
)
def test_the_shipped_parsers_read_a_plain_sentence(lang, text, heads):
    (parse,) = load_parser(lang).parse([text])
    assert list(parse.heads) == heads and parse.relations[1] == "nsubj"


def test_they_are_within_their_size_and_other_languages_have_none():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 6 << 20
    assert load_parser("fi") is None and load_parser("en", "None") is None


@pytest.mark.skipif("PIVOTCOMP_DATA" not in os.environ, reason="needs the treebanks")
@pytest.mark.parametrize(("name", "least"), [("en_ewt", 82), ("fr_gsd", 81), ("de_gsd", 77)])
def test_their_accuracy_on_held_out_trees(name, least):
    path = Path(os.environ["PIVOTCOMP_DATA"], "treebanks", f"{name}-test.conllu.xz")
    if not path.exists():
        pytest.skip("needs the treebanks")
    assert accuracy(load_parser(name[:2]), list(read_treebank(path, name[:2])))["LAS"] > least


def test_a_wrong_file_gets_one_clear_line(tmp_path):
    source = SHIPPED / "en.safetensors"
    (tmp_path / "cut").write_bytes(source.read_bytes()[:5000])
    with safetensors.safe_open(source, "numpy") as file:
        ((key, card),) = file.metadata().items()
    newer = {key: json.dumps(json.loads(card) | {"format_version": 99})}
    safetensors.numpy.save_file(safetensors.numpy.load_file(source), tmp_path / "newer", newer)
    for lang, path, cause in [
        ("en", tmp_path / "absent", "absent: no such file"),
        ("en", tmp_path / "cut", "cut: not a syntax model, or a damaged one"),
        ("en", tmp_path / "newer", "newer: format version 99"),
        ("fr", source, "is a syntax model for en, not fr"),
    ]:
        with pytest.raises(PivotcompError, match=cause):
            load_parser(lang, path)
