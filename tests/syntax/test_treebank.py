import pytest

from pivotcomp import PivotcompError
from pivotcomp.syntax.treebank import read_treebank
from pivotcomp.syntax.trees import Tree

ROWS = """\
# text = Ann's well-known cat eats du pain.
1 Ann PROPN 6 nmod:poss SpaceAfter=No
2 's PART 1 case _
3 well ADV 5 advmod SpaceAfter=No
4 - PUNCT 3 punct SpaceAfter=No
5 known ADJ 6 amod _
6 cat NOUN 7 nsubj:pass _
7 eats VERB 0 root _
7.1 eats VERB _ _ _
8-9 du _ _ _ _
8 de ADP 10 case _
9 le DET 10 det _
10 pain NOUN 7 obl:arg SpaceAfter=No
11 . PUNCT 7 punct _
"""
TREE = Tree(
    ["Ann's", "well-known", "cat", "eats", "du", "pain", "."],
    ["PROPN", "ADJ", "NOUN", "VERB", "ADP", "NOUN", "PUNCT"],
    [2, 2, 3, -1, 5, 3, 0],
    ["poss", "amod", "nsubj", "root", "case", "arg", "punct"],
)


def conllu(rows):
    def line(row):
        if row.startswith("#"):
            return row
        index, form, tag, head, relation, other = row.split()
        return "\t".join([index, form, "_", tag, "_", "_", head, relation, "_", other])

    return "".join(f"{line(row)}\n" for row in rows.splitlines())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: f"{text}\n{text}\n".encode(),
        lambda text: f"{text}{text}".rstrip().replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: f"\n{text}{text}".replace("\n", " \n\n").encode("utf-16"),
    ],
)
def test_tokens_are_regrouped_into_our_words_however_the_file_was_saved(tmp_path, save):
    (tmp_path / "a.conllu").write_bytes(save(conllu(ROWS)))
    assert list(read_treebank(tmp_path / "a.conllu", "en")) == [TREE, TREE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A sentence.\n", "line 1: expected CoNLL-U's 10 tab-separated columns"),
        (conllu("1 a X _ dep _"), "line 1: expected word 1 and the number of its head"),
        (conllu("1 a X 0 root _\n3 b X 1 dep _"), "line 2: expected word 2"),
        (conllu("1 a X 2 dep _\n2 b X 1 dep _"), "line 1: the heads of this sentence do not"),
        (conllu("1 a X 9 dep _"), "line 1: the heads of this sentence do not"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "a.conllu").write_text(text)
    with pytest.raises(PivotcompError, match=f"a.conllu, {cause}"):
        list(read_treebank(tmp_path / "a.conllu", "en"))
