"""Whether the scatter about a curve contradicts the weights that it was fitted with."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from curvefit_app.arrays import Array, Mask, length
from curvefit_app.fitting.uncertainty.scatter import Deviations, Scatter, fit_scatter
from curvefit_app.fitting.uncertainty.tangent import Tangent, tangent_of
from curvefit_app.fitting.weighting.robust import TUNING

if TYPE_CHECKING:
    from curvefit_app.fitting.result import Fit

CONTRADICTION = 2.71  # the likelihood ratio's 5% point, for a parameter that cannot be negative
_READMISSIONS = 5
_MANY_ROWS = 250  # these fix the curve so well that the residuals are nearly the errors


@dataclass(frozen=True, eq=False)
class Mismatch:
    scatter: Scatter
    root: Array  # of the `whitened` terms' covariance under that scatter: AVAᵀ, where β = Ay


def is_tested(fit: "Fit") -> bool:
    """Weights from replicates are the scatter model already, and absolute SDs are trusted."""
    if fit.output.data.x_sd is not None:  # the model is of scatter in y alone
        return False
    trusted = fit.spec.trust_weights or fit.is_absolute or fit.spec.weighting.kind == "replicates"
    return fit.solution.root is not None and fit.dof >= 2 and not (trusted or fit.is_penalised)


@np.errstate(all="ignore")
def mismatch_of(fit: "Fit") -> Mismatch | None:
    if not is_tested(fit):
        return None
    rows = tangent_of(fit)
    signal = rows.fitted + fit.output.offset
    kept = fit.robust.weights[rows.places] > 0 if fit.robust else np.ones(len(signal), bool)
    for _ in range(_READMISSIONS):
        if (found := _compare(fit, rows, kept)) is None:
            return None
        scatter, ratio, signal = found
        # Under the wrong weights, a robust fit takes good but noisy rows for outliers.
        plausible = kept | (np.abs(rows.residuals) < TUNING * scatter.sd(signal))
        if (plausible == kept).all():
            break
        kept = plausible
    if not ratio > CONTRADICTION:
        return None
    pulls = rows.terms * rows.root * (rows.root * scatter.sd(signal))
    sampling = np.sqrt(fit.n / len(signal))
    root = np.transpose(np.linalg.qr(pulls.T, "r")) * sampling
    if fit.solution.shared:  # the other curves' rows give the rest, with the pooled scatter
        own = rows.terms * rows.root * sampling
        shares, directions = np.linalg.eigh(own @ own.T)
        # Unlike `error_scale`, the residual SD does not wait for a blank's error, which needs this.
        pooled = fit.error_scale if fit.robust else fit.residual_sd
        root = np.c_[root, directions * np.sqrt((1 - shares).clip(0)) * pooled]
    return Mismatch(scatter, root)


def _compare(fit: "Fit", rows: Tangent, kept: Mask) -> tuple[Scatter, float, Array] | None:
    """The scatter model of the `kept` rows, its likelihood ratio, and every row's signal."""
    residuals, root, signal = rows.residuals[kept], rows.root[kept], rows.fitted + fit.output.offset
    terms = _independent_terms(fit, rows)
    rounding = 1e-12 * np.abs(signal[kept] * root).max()
    if len(root) - len(terms) < 2 or not np.abs(residuals * root).max() > rounding:
        return None
    if fit.n > _MANY_ROWS:
        residuals = residuals * np.sqrt(fit.n / (fit.n - fit.solution.parameter_count))
    deviations = Deviations(residuals, np.ones(len(root)), terms[:, kept])
    scatter, deviance = fit_scatter(deviations, signal[kept])
    if len(terms) and scatter.proportional and np.isfinite(deviance):
        # The wrong weights can put the curve far from the lowest signals, so move it and go again.
        sd = scatter.sd(signal[kept])
        signal = signal + np.linalg.lstsq((terms[:, kept] / sd).T, residuals / sd)[0] @ terms
        scatter, deviance = fit_scatter(deviations, signal[kept])
    chosen = float(deviations.deviances(1 / root[None])[0][0])
    return (scatter, chosen - deviance, signal) if np.isfinite(deviance) else None


def _independent_terms(fit: "Fit", rows: Tangent) -> Array:
    """The ways in which the residuals are not free to vary."""
    if fit.n > _MANY_ROWS:
        return rows.terms[:0]
    terms = rows.terms * rows.root
    if blank := fit.output.blank:  # its error moves the rows together, which is not scatter
        terms = np.vstack([terms, blank.shares(rows.fitted) * rows.root / length(rows.root)])
    _, sizes, directions = np.linalg.svd(terms, full_matrices=False)
    return np.asarray(directions[sizes > 1e-6] / rows.root)
