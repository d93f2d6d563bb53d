"""What lets a test run on every system, and in an install that lacks an extra."""

import os

import pytest

_NOT_ON_WINDOWS = str.maketrans("<>?", "&;#")


def file_name(name):
    """Windows allows no file such a name, so there it gets other characters that need escaping."""
    return name.translate(_NOT_ON_WINDOWS) if os.name == "nt" else name


def needs_training():
    """Skip the test, or the module, unless the train extra is installed. Gives PyTorch."""
    return pytest.importorskip("torch", reason="the train extra is not installed")
