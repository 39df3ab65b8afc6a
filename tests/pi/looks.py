"""The real models that RINGSIDE_LOOKS names, which tests/e2e/test_looks.py describes."""

import os
from pathlib import Path

import pytest

LOOKS = os.environ.get("RINGSIDE_LOOKS") and Path(os.environ["RINGSIDE_LOOKS"]).resolve()
needs_looks = pytest.mark.skipif(not LOOKS, reason="RINGSIDE_LOOKS names no folder of models")
