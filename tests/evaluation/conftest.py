import os
from pathlib import Path

import pytest


@pytest.fixture
def public_sets():
    """The folder of MOSS, DUC and Google."""
    folder = Path(os.environ.get("PIVOTCOMP_DATA", "")) / "eval"
    if "PIVOTCOMP_DATA" not in os.environ or not folder.is_dir():
        pytest.skip("needs the public data: set PIVOTCOMP_DATA")
    return folder


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples" / "evaluation"
