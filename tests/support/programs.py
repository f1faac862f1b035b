"""System programs that some tests need."""

import shutil
from importlib.util import find_spec

import pytest


def need(*names):
    """The path of the first of these programs that is installed. Without one it skips, which CI refuses."""
    for name in names:
        if path := shutil.which(name):
            return path
    pytest.skip(f"{names[0]} is not installed")


def need_module(name):
    """The same for a Python package that `make test` does not install. It is not imported."""
    if find_spec(name) is None:
        pytest.skip(f"{name} is not installed")
