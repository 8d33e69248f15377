"""Runs one rule's job, with the package that lies beside this workflow if there is one."""

import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])

from netbenefit.pipeline.job import main

sys.exit(main(*sys.argv[1:]))
