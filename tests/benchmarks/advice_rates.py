"""How often the advice and `--model auto` find the generating model and suitable weights.

python -m tests.benchmarks.advice_rates [SETS]
"""

import sys

import numpy as np

from curvefit_app.analysis.diagnosis.recommendation import with_recommended_fit
from tests.support.calibration import analysis_of
from tests.support.shapes import SHAPES, SUITABLE_WEIGHTS, advised, readings, shape_of


def main(count):
    random, total = np.random.default_rng(1), np.zeros(4)
    print(f"Of {count}: the model by auto, with its weights; the same by following the advice")
    for shape, (x, _, truth) in SHAPES.items():
        for scatter, suitable in SUITABLE_WEIGHTS.items():
            hits = np.zeros(4, int)
            for _ in range(count):
                analysis, marks = analysis_of(x, readings(shape, scatter, random)), []
                for chosen in with_recommended_fit(analysis), advised(analysis):
                    fit = chosen.settings.fit
                    right = shape_of(fit.model) == truth
                    marks += [right, right and fit.weighting.kind in suitable]
                hits += marks
            total += hits / count / len(SHAPES) / len(SUITABLE_WEIGHTS)
            print(f"{shape:16} {scatter:13}", *hits, flush=True)
    print("all", *(f"{share:.0%}" for share in total))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 25)
