"""Starts for waves, from the strongest frequencies in the data."""

import numpy as np

from curvefit_app.arrays import Array
from curvefit_app.fitting.nonlinear.points import SortedPoints
from curvefit_app.fitting.nonlinear.solver.variable_projection import SeparableProblem
from curvefit_app.fitting.nonlinear.starts.first import detrended
from curvefit_app.fitting.nonlinear.starts.search import Guesses, SearchData
from curvefit_app.fitting.nonlinear.x_origin import ORIGIN

_SLOW_CYCLES = np.array([0.1, 0.3, 0.6, 0.9, 1.2, 1.6, 2.0, 2.5, 3.0])
_LARGEST_GRID = 2**21
_FEW, _QUICKER = 5000, 6


def strong_frequencies(x: Array, signal: Array, count: int) -> Array:
    """The highest peaks of the spectrum, in cycles per unit of x. x may be unevenly spaced."""
    gaps = np.diff(np.sort(x))
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return np.ones(1)
    span = float(gaps.sum())
    spacing = max(float(np.median(gaps[:: 1 + len(gaps) // 999])), span / _LARGEST_GRID)
    spacing = max(spacing, span / (200 * len(gaps)))
    found, heights = _spectral_peaks(x, signal, spacing, count)
    if len(gaps) < _FEW and np.quantile(gaps, 0.1) < spacing / 2:
        # Irregular x can show a wave that is quicker than its usual gap. An alias of a slow
        # wave is about as strong as the wave itself, so a quick one must be clearly stronger.
        quick, strengths = _spectral_peaks(x, signal, spacing / _QUICKER, 2)
        found = np.append(quick[strengths > 1.2 * heights.max(initial=0)], found)[:count]
    return found if len(found) else np.full(1, 1 / span)


def _spectral_peaks(x: Array, signal: Array, spacing: float, count: int) -> tuple[Array, Array]:
    """The frequencies and heights of the highest peaks, up to one cycle in two spacings."""
    # A finer grid and more padding sharpen the peaks, where the rows are few enough to afford it.
    fine, padding = (4, 6) if np.ptp(x) / spacing < 5000 else (1, 2)
    cells = np.rint((x - x.min()) * (fine / spacing)).astype(np.intp)
    gridded = np.bincount(cells, signal / (np.abs(signal).max() or 1))
    size = 1 << int(padding * len(gridded) * 0.75).bit_length()
    power = np.abs(np.fft.rfft(gridded, size)[: size // (2 * fine) + 1])
    rising = np.diff(power, append=-1) > 0
    peaks = 1 + np.flatnonzero(rising[:-1] & ~rising[1:])
    if len(peaks) > count:
        peaks = peaks[np.argpartition(-power[peaks], count)[:count]]
    peaks = peaks[np.argsort(-power[peaks], kind="stable")]
    # Exactly at two points a cycle, a wave's phase and height cannot be told apart.
    cycles: Array = np.minimum(peaks, size / (2 * fine) - 0.5) / size
    return cycles * (fine / spacing), power[peaks]


def centred(rows: SortedPoints) -> Array:
    """The weighted deviations of y from its mean."""
    if rows.root_weights is None:
        return rows.y - float(rows.y.mean())
    signal: Array = (rows.y - np.average(rows.y, weights=rows.weights)) * rows.root_weights
    return signal


def first_wave(problem: SeparableProblem) -> Guesses:
    """Each curve's strongest frequency with its phase, up to one cycle in two gaps of x."""
    stack = problem.stack
    x, spans, curves = stack.x[0], stack.spans, np.arange(len(stack))
    size = 1 << (8 * stack.width).bit_length()  # cells, of which x takes up a quarter
    cells = np.rint((x - x[:, :1]) * (size / 4 / spans[:, None])).astype(np.intp).clip(0, size - 1)
    signal = detrended(stack, 1) * stack.roots / problem.unit[:, None]
    gridded = np.bincount(
        (cells + size * curves[:, None]).ravel(), signal.ravel(), len(stack) * size
    )
    spectrum = np.fft.rfft(gridded.reshape(-1, size))[:, 1 : 2 * stack.width]
    cycles = np.arange(1, 2 * stack.width) / 4  # over the range of x
    is_seen = cycles < np.count_nonzero(np.diff(x), axis=1)[:, None] / 2
    best = (np.abs(spectrum) * is_seen).argmax(axis=1)
    frequency = cycles[best] / spans
    from_origin = x[:, 0] - problem.curve_constants.get(ORIGIN, problem.constants.get(ORIGIN, 0))
    phase = np.angle(1j * spectrum[curves, best]) - 2 * np.pi * frequency * from_origin
    return {"frequency": frequency, "phase": phase, "decay": np.array([[0.5], [2], [6]]) / spans}


def guess_wave(data: SearchData, damped: bool) -> Guesses:
    """Frequencies and decay rates, each pair with the phase that suits it best."""
    problem, everything = data.problem, data.all_points
    rows, span = problem.points, everything.span
    x, signal = everything.x[0], centred(everything)
    found = [strong_frequencies(x, signal, 10), _SLOW_CYCLES / span]
    decays = np.zeros(1)
    if damped:
        early = slice(max(8, min(len(x) // 4, 4096)))  # a quick decay is over before the rest
        found.append(strong_frequencies(x[early], signal[early], 3))
        decays = np.array([-3, 0, 2, 6, 20]) / span
    low, high = problem.bounds.get("frequency", (-np.inf, np.inf))
    if np.isfinite(high - low):
        found.append(np.linspace(low, high, int(min(4 * (high - low) * span, 400)) + 1))
    given = problem.constants.get("frequency")
    frequencies = np.concatenate(found).clip(low, high) if given is None else np.array([given])
    frequency, decay = (grid.ravel() for grid in np.meshgrid(frequencies, decays))

    t = rows.x[0] - problem.constants[ORIGIN]
    wave = np.exp(2j * np.pi * frequency[:, None] * t - decay[:, None] * (t - t[0]))
    basis = np.stack([wave.imag, wave.real, np.ones(wave.shape)], axis=1)
    weighted = basis * rows.weights
    gram = weighted @ basis.mT
    gram += 1e-12 * np.eye(3) * gram[:, 2:, 2:]
    sine, cosine, _ = np.linalg.solve(gram, weighted @ (rows.y / problem.unit)[:, None])[..., 0].T
    phase = np.arctan2(cosine, sine)
    if "phase" in problem.bounds or "amplitude" in problem.bounds:
        phase = phase + np.pi * np.arange(-2, 3)[:, None]
    return {"frequency": frequency, "decay": decay, "phase": phase}
