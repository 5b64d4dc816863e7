"""What to fit: frozen settings, shared by the API, the command, the window and saved files."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import field, structs

from curvefit_app.setting import Record as Record
from curvefit_app.setting import Setting

Value = int | float | str | None

WEIGHTINGS = {
    "none": "None",
    "1/x": "1/x",
    "1/x^2": "1/x²",
    "1/y": "1/y",
    "1/y^2": "1/y²",
    "replicates": "From replicates",
    "column": "Weight column",
    "sigma": "SD column",
}


@dataclass(frozen=True)
class PenaltyKind:
    label: str
    objective: str
    shares: Callable[[float], tuple[float, float]]  # of λ, on Σ|β| and on Σβ², given ρ


PENALTIES = {
    "none": PenaltyKind("None", "RSS", lambda _: (0, 0)),
    "ridge": PenaltyKind("Ridge", "RSS + λ·Σβ²", lambda _: (0, 1)),
    "lasso": PenaltyKind("Lasso", "RSS + λ·Σ|β|", lambda _: (1, 0)),
    "elastic-net": PenaltyKind(
        "Elastic net", "RSS + λρ·Σ|β| + λ(1−ρ)/2·Σβ²", lambda rho: (rho, (1 - rho) / 2)
    ),
}


def is_linear(fit: "FitSpec") -> bool:
    """Whether the model is a sum of terms with a coefficient each."""
    from curvefit_app.fitting.catalogue import BASES  # the catalogue imports this module

    return fit.model.kind in BASES


def is_penalised(fit: "FitSpec") -> bool:
    return fit.penalty.kind != "none" and is_linear(fit)


def has_peaks(fit: "FitSpec") -> bool:
    from curvefit_app.fitting.nonlinear.peaks.shapes import SHAPES  # which imports this module

    return fit.model.kind in SHAPES


class PlacedPeak(Record, frozen=True):
    """Where the user put a peak. The fit keeps near it."""

    centre: float
    width: float | None = None  # the FWHM, if that was set too


class Parameter(Record, frozen=True):
    """What the user says about one parameter of a curve."""

    name: str
    start: float | None = None
    fixed: float | None = None
    low: float | None = None
    high: float | None = None


class Model(Record, frozen=True):
    """A model from the catalogue, which also declares the `options` of each kind.

    Options that the present kind does not use are kept and ignored.
    """

    kind: Annotated[
        str, Setting("Model", "The shape of the curve.", key="model", panel="elsewhere")
    ] = "polynomial"
    options: dict[str, Value] = field(default_factory=dict)
    intercept: Annotated[
        bool,
        Setting(
            "Through the origin",
            "Leave out the intercept, b0.",
            when=is_linear,
            key="through_origin",
            option="--no-intercept",
            inverted=True,
        ),
    ] = True
    centre: Annotated[
        bool | None,
        Setting(
            "Powers of",
            "Centring on the middle of the range keeps the terms distinct.",
            choices={True: "x − x₀ (centred)", False: "x"},
            empty="Automatic",
            when=lambda fit: fit.model.kind == "polynomial",
        ),
    ] = None
    parameters: tuple[Parameter, ...] = ()
    mixed_signs: Annotated[
        bool,
        Setting(
            "Peaks and dips together",
            "Let each peak point up or down; otherwise all point the way that the data do.",
            when=has_peaks,
            needs="a model of peaks",
        ),
    ] = False
    placed: Annotated[
        tuple[PlacedPeak, ...],
        Setting(
            "Peaks at",
            "Put a peak at this x, and keep it near there.",
            when=has_peaks,
            needs="a model of peaks",
            panel="elsewhere",
            key="peak_at",
        ),
    ] = ()


class Penalty(Record, frozen=True):
    """A penalty on the coefficients. A `strength` (λ) of None is chosen by cross-validation."""

    kind: Annotated[
        str,
        Setting(
            "Regularisation",
            "Hold the coefficients back, so that a flexible curve does not chase the noise.",
            choices={name: each.label for name, each in PENALTIES.items()},
            when=is_linear,
            panel="model",
            key="penalty",
        ),
    ] = "none"
    strength: Annotated[
        float | None,
        Setting(
            "λ",
            "The strength of the penalty: more gives a smoother curve with smaller coefficients.",
            low=0,
            auto=True,
            when=is_penalised,
            panel="model",
            key="lambda",
        ),
    ] = None
    l1_ratio: Annotated[
        float,
        Setting(
            "Lasso share ρ",
            "From 0, like ridge, to 1, the lasso.",
            low=0,
            high=1,
            when=lambda fit: is_linear(fit) and fit.penalty.kind == "elastic-net",
            panel="model",
        ),
    ] = 0.5
    scale: Annotated[
        bool,
        Setting(
            "Scale the terms", "Penalise every term alike, whatever its units.", when=is_penalised
        ),
    ] = True
    penalise_intercept: Annotated[
        bool,
        Setting(
            "Penalise the intercept",
            "Pull b0 towards zero as well.",
            when=lambda fit: is_penalised(fit) and fit.model.intercept,
        ),
    ] = False


class Weighting(Record, frozen=True):
    """How much each row counts."""

    kind: Annotated[
        Literal["none", "1/x", "1/x^2", "1/y", "1/y^2", "replicates", "column", "sigma"],
        Setting(
            "Weights",
            "Give noisier points less say: 1/x² suits scatter that grows in step with x.",
            choices=WEIGHTINGS,
            panel="model",
            key="weights",
        ),
    ] = "none"
    column: Annotated[
        str | None,
        Setting(
            "Weights' column",
            "The column that holds each row's weight or SD.",
            column="numbers",
            when=lambda fit: fit.weighting.kind in ("column", "sigma"),
            panel="model",
            key="weight_column",
            caption="Column",
        ),
    ] = None
    measured_y: Annotated[
        bool,
        Setting(
            "Weights from the measured y",
            "Match software that weights by the readings; the fitted y gives less bias.",
            when=lambda fit: fit.weighting.kind in ("1/y", "1/y^2"),
            needs="--weights 1/y or 1/y^2",
        ),
    ] = False
    absolute_sigma: Annotated[
        bool,
        Setting(
            "Trust these SDs (absolute σ)",
            "Take the errors from the SDs alone, and test the fit against them with χ².",
            when=lambda fit: fit.weighting.kind == "sigma",
            needs="--sigma-column or --y-sigma",
            panel="model",
        ),
    ] = False
    y_sigma: Annotated[
        float | None,
        Setting(
            "SD of y",
            "One SD for every y, in place of a column.",
            above=0,
            when=lambda fit: fit.weighting.kind == "sigma" and fit.weighting.column is None,
            needs="no --sigma-column beside it",
            panel="model",
            empty="one for all rows",
        ),
    ] = None
    x_sigma_column: Annotated[
        str | None,
        Setting(
            "Column for the SD of x",
            "The column that holds the SD of each x. The fit then uses the errors in x and in y.",
            column="numbers",
            when=lambda fit: fit.weighting.kind == "sigma",
            panel="model",
            caption="Column for x",
        ),
    ] = None
    x_sigma: Annotated[
        float | None,
        Setting(
            "SD of x",
            "One SD for every x, in place of a column.",
            low=0,
            when=lambda fit: fit.weighting.kind == "sigma" and fit.weighting.x_sigma_column is None,
            needs="no --x-sigma-column beside it",
            panel="model",
            empty="x is exact",
        ),
    ] = None

    @property
    def source(self) -> str:
        """Where weights or SDs come from, in words, once the columns are called by name."""
        of_y = self.column or (f"{self.y_sigma:g}" if self.y_sigma else "the values given")
        of_x = self.x_sigma_column or (f"{self.x_sigma:g}" if self.x_sigma else None)
        if self.kind == "sigma" and of_x:
            return f"SDs of {of_x} in x and {of_y} in y"
        return f"an SD of {of_y}" if self.y_sigma and not self.column else of_y


class FitSpec(Record, frozen=True):
    """Everything that decides a fit, but for the data."""

    model: Model = Model()
    weighting: Weighting = Weighting()
    penalty: Penalty = Penalty()
    robust: Annotated[
        bool, Setting("Robust fit", "Give points that lie far from the curve little or no weight.")
    ] = False
    level: Annotated[
        float,
        Setting(
            "Confidence level",
            "The level of every interval and band.",
            above=0,
            below=1,
            caption="Confidence, %",
            percent=True,
        ),
    ] = 0.95
    trust_weights: Annotated[
        bool,
        Setting(
            "Trust the weights",
            "Give the textbook prediction band and intervals for unknowns, whatever the scatter "
            "shows.",
        ),
    ] = False
    shared: Annotated[
        tuple[str, ...],
        Setting(
            "Share",
            "Give a parameter one value for all the curves, and test whether they differ in it.",
            panel="elsewhere",
            key="share",
        ),
    ] = ()
    reference: Annotated[
        str | None,  # a curve's label or group
        Setting(
            "Reference",
            "Give each curve's potency against this one, and test whether they are parallel.",
            panel="elsewhere",
        ),
    ] = None

    def with_model(self, model: Model) -> "FitSpec":
        """What was shared under another kind of model is forgotten, even if a name recurs."""
        if model.kind == self.model.kind:
            return structs.replace(self, model=model)
        return structs.replace(self, model=model, shared=(), reference=None)

    @property
    def is_joint(self) -> bool:
        """Whether the curves are fitted together, by `sharing.joint`."""
        return bool(self.shared) or self.reference is not None
