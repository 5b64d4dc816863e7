"""What every benchmark shares: a clock and a row of the printed table.

A benchmark is a module `bench_*.py` in this folder with a generator `run()` of rows.
"""

import os
import statistics
import time
from dataclasses import dataclass

cpu_only = False  # on a busy machine, count only the time in which the work had a core


def clock():
    """Seconds. CPU time is summed over all threads, and over child processes that have ended."""
    if not cpu_only:
        return time.perf_counter()
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


@dataclass
class Row:
    case: str
    ours: float  # seconds, unless `unit` says otherwise
    peer_name: str = ""
    peer: float | None = None
    goal: str = ""
    unit: str = "s"

    def __str__(self):
        ratio = f"{self.peer / self.ours:.3g}×" if self.peer else ""
        peer = f"{self.peer_name} {self._amount(self.peer)}" if self.peer else ""
        return f"| {self.case} | {self._amount(self.ours)} | {peer} | {ratio} | {self.goal} |"

    def _amount(self, value):
        if self.unit == "s" and value < 1:
            return f"{value * 1e3:.3g} ms"
        return f"{value:.3g} {self.unit}"


def seconds(work, repeat=5, budget=3.0):
    """The median time of `work()`, repeated until `repeat` runs or the budget is spent."""
    times = []
    while len(times) < repeat and sum(times) < budget:
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times)
