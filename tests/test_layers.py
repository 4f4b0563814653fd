import ast
import subprocess
import sys
from pathlib import Path

import pivotcomp

TOP_TO_BOTTOM = [
    "cli",
    "batch",
    "formats",
    "evaluation",
    "compression",
    "tightening",
    "syntax",
    "training",
    "translators",
    "search",
    "models",
]


def test_imports_point_down():
    upward = []
    for rank, layer in enumerate(TOP_TO_BOTTOM):
        above = tuple(f"pivotcomp.{name}" for name in TOP_TO_BOTTOM[:rank])
        for path in (Path(pivotcomp.__file__).parent / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith(above):
                    upward.append((path.name, node.module))
    assert upward == []


def test_the_library_changes_no_setting_and_needs_no_other_framework():
    script = """
import logging, os, sys, jax
before = dict(jax.config.values), dict(os.environ), list(logging.root.handlers)
from pivotcomp import Compressor
assert before == (jax.config.values, dict(os.environ), logging.root.handlers)
assert not {"torch", "transformers", "tensorflow"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
