"""System programs that some tests need."""

import os
import shutil
from importlib.util import find_spec

import pytest


def need(*names):
    """The path of the first of these programs that is installed. Without one, CI fails and others skip."""
    for name in names:
        if path := shutil.which(name):
            return path
    reason = f"{names[0]} is not installed"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def need_module(name):
    """The same for a Python package that is in none of the extras that `make test` installs."""
    if not os.environ.get("CI"):
        pytest.importorskip(name)
    elif find_spec(name) is None:
        pytest.fail(f"{name} is not installed")
