"""The names of the measures, in the order of a report. Cheap to import, for `--help`."""

OVERLAP = (
    "RS-R",
    "R2-F1",
    "RS-R-avg",
    "rouge1-R",
    "rouge1-F",
    "rouge2-R",
    "rouge2-F",
    "rougeL-R",
    "rougeL-F",
    "token-F1",
)
JUDGED = ("D2-R", "whole", "entailed")
LENGTHS = ("char-CR", "word-CR", "unchanged")
EDITS = (
    "source-tokens",
    "output-tokens",
    "TER",
    "insertions",
    "deletions",
    "substitutions",
    "shifts",
)
MEASURES = OVERLAP + JUDGED + LENGTHS + EDITS
