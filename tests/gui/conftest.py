import gc
import shutil

import numpy as np
import pytest

from tests.support.driver import User


@pytest.fixture
def start(qtbot, tmp_path, monkeypatch):
    """Opens a window. pytest-qt fails the test on any exception inside Qt's event loop."""
    monkeypatch.chdir(tmp_path)
    users = []

    def opened():
        users.append(User(tmp_path / "home"))
        return users[-1]

    gc.disable()  # as in the program, where it runs only on the window's thread
    yield opened
    for user in users:
        user.leave()
    gc.enable()


@pytest.fixture
def user(start):
    return start()


@pytest.fixture
def standards(pitfalls, tmp_path):
    return tmp_path / shutil.copy(pitfalls / "standards.csv", tmp_path)


@pytest.fixture
def fitting(user, standards):
    """A user with the standards open."""
    user.drop(standards)
    return user


@pytest.fixture
def write(tmp_path):
    def written(name="data.csv", **columns):
        table = np.column_stack(list(columns.values()))
        np.savetxt(tmp_path / name, table, "%.17g", ",", header=",".join(columns), comments="")
        return tmp_path / name

    return written
