"""Prints sentences beside their compressions: `python examples/demo.py [--offline]`."""

import argparse
import sys
from pathlib import Path

from pivotcomp import Budget, Compressor, PivotcompError
from pivotcomp.cli.process import cache_compilations


def show(file: str, lang: str, model: str | None = None) -> None:
    sentences = (Path(__file__).parent / file).read_text(encoding="utf-8").splitlines()
    print(f"\n== {lang}, rate 0.75, {model or 'published translators'}", flush=True)
    for result in Compressor(lang, model=model).compress(sentences, Budget(rate=0.75)):
        print(f"\n{len(result.source):4}  {result.source}")
        print(f"{result.length:4}  {result.text}  [{result.status}]", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offline", action="store_true", help="only the pack that ships")
    offline = parser.parse_args().offline
    cache_compilations()
    show("captions.en.txt", "en", model="captions-en-fr")
    if not offline:
        print("\nThe published translators are a download of 1.2 GiB, the first time.")
        for lang in ("en", "fr", "de"):
            show(f"general.{lang}.txt", lang)


if __name__ == "__main__":
    try:
        main()
    except PivotcompError as error:
        sys.exit(f"demo: {error}")
