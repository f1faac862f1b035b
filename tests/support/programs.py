"""System programs that some tests need."""

import os
import shutil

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
