"""Classify a large collection on Ray Data, into Parquet."""

import importlib.util
import os

from whichroom.errors import MissingExtraError

# Ray reads these as it loads: no reports to its makers, and no copying of the current folder to workers.
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")

for _module in ("ray", "pyarrow"):
    if not importlib.util.find_spec(_module):
        raise MissingExtraError("cluster", _module)
