import shutil

import pytest

from tests.support.plates import GRID


@pytest.fixture
def plate(user, tmp_path):
    """A user with the ELISA plate open, which has no map."""
    user.drop(tmp_path / shutil.copy(GRID, tmp_path))
    return user
