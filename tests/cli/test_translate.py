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


def test_back_translation_writes_a_bitext_with_english_first(command, tmp_path):
    pair = "A man is playing the guitar.", "Un homme joue de la guitare."
    (tmp_path / "en").write_text("\nA man is\tplaying the guitar.\n12\n" + "and we walked " * 400)
    status, output, (warning,) = command("translate", tmp_path / "en", *OPTIONS, "--bitext")
    assert (status, output) == (0, "{}\t{}\n".format(*pair)) and "line 4: longer" in warning
    (tmp_path / "fr").write_text(pair[1])
    options = "--from=fr", "--to=en", "--model=captions-en-fr", "--bitext"
    english, french = command("translate", tmp_path / "fr", *options)[1].rstrip().split("\t")
    assert "guitar" in english and french == pair[1]
