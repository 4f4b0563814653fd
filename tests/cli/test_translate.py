OPTIONS = ("--from", "en", "--to", "fr", "--model", "captions-en-fr")


def test_prose_is_translated_and_the_rest_stays(command, tmp_path):
    (tmp_path / "in.txt").write_text("\nA man is playing the guitar.\n 12 \n")
    assert command("translate", tmp_path / "in.txt", *OPTIONS) == (
        0,
        "\nUn homme joue de la guitare.\n 12 \n",
        [],
    )


def test_an_overlong_line_is_refused_and_not_cut(command, tmp_path):
    (tmp_path / "in.txt").write_text("A dog.\n" + "and then we walked on " * 400)
    status, output, (line,) = command("translate", tmp_path / "in.txt", *OPTIONS)
    assert (status, output) == (1, "") and "line 2: longer than 250 pieces" in line
