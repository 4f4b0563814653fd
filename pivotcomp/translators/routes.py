"""Which published translators serve each language when the user names none."""

from pivotcomp import languages

ENGLISH = "en"
ENGLISH_PIVOT = "fr"

_OUT_OF_ENGLISH = "google-t5/t5-small"
_INTO_ENGLISH = "google/flan-t5-base"

OPUS_MT = "Helsinki-NLP/opus-mt-"
T5_LANGUAGES = ("de", "fr", "ro")
DOWNLOAD_MIB = {_OUT_OF_ENGLISH: 232, _INTO_ENGLISH: 945}


def default_pivot(language: str) -> str:
    """The language to go through."""
    return ENGLISH_PIVOT if language == ENGLISH else ENGLISH


def default_checkpoint(source: str, target: str) -> str:
    """The hub name of the translator from `source` into `target`."""
    languages.check_known(source)
    languages.check_known(target)
    if source == ENGLISH and target in T5_LANGUAGES:
        return _OUT_OF_ENGLISH
    if source in T5_LANGUAGES and target == ENGLISH:
        return _INTO_ENGLISH
    return f"{OPUS_MT}{source}-{target}"
