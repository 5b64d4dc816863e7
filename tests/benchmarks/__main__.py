"""Run every benchmark, or the named ones: python -m tests.benchmarks [--cpu] [NAME...]

A name is a module, such as `linear`, or one of its parts, such as `linear.first_fits`.
"""

import importlib
import sys
from pathlib import Path

from tests.benchmarks import timing

if __name__ == "__main__":
    found = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    timing.cpu_only = "--cpu" in sys.argv
    print("| case | Curvefit | peer | peer ÷ Curvefit | goal |\n|---|---|---|---|---|")
    for name in [word for word in sys.argv[1:] if word != "--cpu"] or found:
        module, _, part = name.partition(".")
        rows = getattr(importlib.import_module(f"tests.benchmarks.bench_{module}"), part or "run")
        for row in rows():
            print(row, flush=True)
