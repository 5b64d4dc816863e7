"""Blocks that fit in cache are quickest on one BLAS thread, above all on a busy computer."""

import os
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> Any:
    import numpy  # noqa: F401 (the controller finds only libraries that are loaded)

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    """One thread until the block ends, for callers whose process is not ours."""
    limit: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limit


def always_one_thread() -> None:
    """One thread from now on, for libraries and child processes that load later too."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    one_thread()
