"""`python -m pivotcomp`."""

import sys

from pivotcomp.cli import main

sys.exit(main())
