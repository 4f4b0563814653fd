import itertools

from pivotcomp.syntax.parser import load_parser

NOUNS, VERBS = ("kissa", "koira", "lintu", "kala"), ("näkee", "kuulee", "etsii")


def tree(subject, verb, thing):
    rows = [(subject, "NOUN", 2, "nsubj"), (verb, "VERB", 0, "root"), (thing, "NOUN", 2, "obj")]
    return "".join(
        f"{i}\t{word}\t_\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"
        for i, (word, tag, head, relation) in enumerate(rows, 1)
    )


def test_one_command_trains_a_parser_for_another_language(command, tmp_path):
    trees, model = tmp_path / "fi.conllu", tmp_path / "fi.syntax"
    trees.write_text("\n".join(tree(*row) for row in itertools.product(NOUNS, VERBS, NOUNS)))
    options = "--lang", "fi", "-o", model, "--steps", 30, "--test", trees
    assert command("syntax", trees, *options)[:2] == (0, "UAS 100.0, LAS 100.0\n")
    (parse,) = load_parser("fi", model).parse(["kala etsii lintu"])
    assert parse.relations == ["nsubj", "root", "obj"]


def test_a_bad_treebank_leaves_no_model(command, tmp_path):
    (tmp_path / "a.conllu").write_text("kala etsii\n")
    status, _, (line,) = command(
        "syntax", tmp_path / "a.conllu", "--lang", "fi", "-o", tmp_path / "m"
    )
    assert status == 1 and "a.conllu, line 1" in line
    assert [path.name for path in tmp_path.iterdir()] == ["a.conllu"]
