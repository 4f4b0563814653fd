"""A compressor that could ask the judges would learn to please them."""

import ast
import importlib.util
from pathlib import Path

import pivotcomp

PACKAGE = Path(pivotcomp.__file__).parent
JUDGING = ("endings", "entailment", "pretrained", "report", "scorer", "triples", "whole")


def imports(path):
    """Every name that a module imports, inside its functions too."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)


def importers(*modules):
    """The files outside the evaluation package that import any of `modules`."""
    prefixes = tuple(f"{module}." for module in modules)
    return {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        if path.parent != PACKAGE / "evaluation"
        and any(f"{name}.".startswith(prefixes) for name in imports(path))
    }


def test_only_the_evaluation_commands_import_evaluation():
    commands = {f"cli/{name}.py" for name in ("evaluate", "scoring", "study", "tune")}
    assert importers("pivotcomp.evaluation") == commands


def test_only_evaluate_calls_the_judges():
    assert importers(*(f"pivotcomp.evaluation.{name}" for name in JUDGING)) == {"cli/evaluate.py"}


def test_nothing_else_names_the_judges_models():
    from pivotcomp.evaluation import endings, entailment

    names = {*endings.MODELS.values(), *entailment.MODELS.values()}
    for path in PACKAGE.rglob("*.py"):
        if path.parent != PACKAGE / "evaluation":
            assert not [name for name in names if name in path.read_text(encoding="utf-8")], path
