"""Run every benchmark, or the named ones: python -m tests.benchmarks [NAME...]"""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    found = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    print("| case | Curvefit | peer | peer ÷ Curvefit | goal |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or found:
        for row in importlib.import_module(f"tests.benchmarks.bench_{name}").run():
            print(row, flush=True)
