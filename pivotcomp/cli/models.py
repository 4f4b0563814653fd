"""`pivotcomp models`: what ships, what each language would use, and what is cached."""

import argparse
import logging

from pivotcomp.cli import options
from pivotcomp.translators import routes

logger = logging.getLogger(__name__)


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "models",
        help="list the models, or download them",
        description="List what ships, and the translators that each language uses.",
    )
    parser.add_argument(
        "--download",
        metavar="LANG",
        type=options.language,
        help="fetch a language's translators now, to work offline later",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if args.download:
        _download(args.download)
    else:
        _print_packs()
        _print_parsers_and_tables()
        _print_routes()
    return 0


def _legs(lang: str) -> dict[tuple[str, str], str]:
    pivot = routes.default_pivot(lang)
    return {pair: routes.default_checkpoint(*pair) for pair in ((lang, pivot), (pivot, lang))}


def _download(lang: str) -> None:
    names = _legs(lang).values()
    from pivotcomp.translators.published import hub

    for name in names:
        logger.info("%s is in %s", name, hub.fetch(name))


def _print_packs() -> None:
    from pivotcomp.translators.packs import Pack, shipped_packs

    print("Packs that ship (--model NAME):")
    for pack in map(Pack, shipped_packs()):
        print(f"  {pack.name} ({', '.join(pack.languages)}): {pack.manifest['card']}")


def _print_parsers_and_tables() -> None:
    from pivotcomp.syntax import parser
    from pivotcomp.tightening import table

    print()
    for kind, paths in (
        ("Syntax models", parser.SHIPPED.glob("*.safetensors")),
        ("Paraphrase tables", table.SHIPPED.glob("*.table")),
    ):
        print(f"{kind} that ship: {', '.join(sorted(path.stem for path in paths))}")


def _print_routes() -> None:
    from pivotcomp.translators.published import hub

    print("\nRoutes (--lang CODE):")
    for lang in (routes.ENGLISH, *routes.T5_LANGUAGES):
        for index, ((source, target), name) in enumerate(_legs(lang).items()):
            size = f"{routes.DOWNLOAD_MIB[name]} MiB"
            state = "cached" if hub.cached(name) else "not downloaded"
            print(f"  {'' if index else lang:4}{source} to {target}  {name:22}{size:9}{state}")
    print("  Any other language xx uses Helsinki-NLP/opus-mt-xx-en and opus-mt-en-xx.")
    for name in hub.cached_with_prefix(routes.OPUS_MT):
        print(f"      {name}  cached")
