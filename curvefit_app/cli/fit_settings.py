"""What the options of `curvefit fit` change in a project."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

from msgspec import structs

from curvefit_app.analysis.unknowns import curves_of, unknowns_from_file
from curvefit_app.cli.fit_options import MODEL_OPTIONS
from curvefit_app.errors import CurvefitError
from curvefit_app.fitting.catalogue import BASES, MODELS
from curvefit_app.fitting.curves import check_parameters
from curvefit_app.fitting.spec import Parameter, Weighting
from curvefit_app.project.analysis import Analysis
from curvefit_app.project.choices import keep_unknowns_with_their_y, with_time_unit
from curvefit_app.project.columns import ROW_NUMBER, resolve
from curvefit_app.project.edits import exclude
from curvefit_app.project.records import Unknown
from curvefit_app.project.settings import ACCEPTANCE_PRESETS
from curvefit_app.tables.guess import guess_axes
from curvefit_app.tables.table import Table
from curvefit_app.tables.values.typed import row_list


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def apply_options(analysis: Analysis, args: Namespace, guessed: bool) -> Analysis:
    """`guessed` says that the project's x and y are only the reader's first guess."""
    opened, analysis = analysis, _model(_columns(_weights(analysis, args), args, guessed), args)
    analysis = with_time_unit(analysis, args.time_unit or analysis.settings.columns.time_unit)
    analysis = analysis.with_fit(**_given(robust=args.robust, level=args.level))
    analysis = analysis.with_settings(
        **_given(
            replicate_columns=args.replicates,
            x_range=args.range,
            subtract_blank=args.subtract_blank,
            at=_points(args, len(analysis.settings.columns.x)),
            standards=ACCEPTANCE_PRESETS.get(args.standards),
            limits=args.limits,
            alpha=args.alpha,
        )
    )
    if args.exclude:
        analysis = exclude(
            analysis, row_list(",".join(args.exclude), analysis.table.row_count), True
        )
    analysis = keep_unknowns_with_their_y(opened, analysis)
    unknowns = [Unknown(readings=readings) for readings in args.unknown or ()]
    if args.unknowns:
        unknowns += unknowns_from_file(args.unknowns, curves_of(analysis))
    return replace(analysis, unknowns=(*analysis.unknowns, *unknowns))


def _points(args: Namespace, inputs: int) -> tuple[tuple[float, ...], ...] | None:
    for point in args.at or ():
        if len(point) != inputs:
            args.usage_error(f"each --at needs one value for each input, and there are {inputs}")
    return tuple(args.at) if args.at else None


def _columns(analysis: Analysis, args: Namespace, guessed: bool) -> Analysis:
    table = analysis.table
    x, y = (tuple(resolve(table, name) for name in names or ()) for names in (args.x, args.y))
    if args.group:
        analysis = analysis.with_settings(group=resolve(table, args.group))
    settings = analysis.settings
    taken = {*x, *y, settings.columns.group, settings.fit.weighting.column}
    if guessed and not (x and y):
        # What was not named is guessed among the columns that have no other part to play.
        own = settings.columns.x + settings.columns.y
        if x or y:
            free = [name for name in (own[::-1] if x else own) if name not in taken]
            other = free[0] if free else _guess_among(table, taken)[0]
            x, y = x or (other,), y or (other,)
        elif taken & set(own):
            found = _guess_among(table, taken)
            x, y = (found[:1], found[1:]) if len(found) > 1 else ((ROW_NUMBER,), found)
        if y == (ROW_NUMBER,) and not args.y:
            raise CurvefitError("No column of numbers is left for y: name one with --y.")
    return analysis.with_settings(x=x or settings.columns.x, y=y or settings.columns.y)


def _guess_among(table: Table, taken: set[str | None]) -> tuple[str, ...]:
    try:
        rest = Table(tuple(column for column in table.columns if column.name not in taken))
        return tuple(filter(None, guess_axes(rest)))
    except CurvefitError:
        return (ROW_NUMBER,)


def _weights(analysis: Analysis, args: Namespace) -> Analysis:
    if sum(map(bool, (args.weights, args.weight_column, args.sigma_column))) > 1:
        args.usage_error("give only one of --weights, --weight-column and --sigma-column")
    if args.weights:
        analysis = analysis.with_fit(weighting=Weighting(args.weights))
    elif name := args.weight_column or args.sigma_column:
        weighting = Weighting(
            "sigma" if args.sigma_column else "column", resolve(analysis.table, name)
        )
        analysis = analysis.with_fit(weighting=weighting)
    kind = analysis.settings.fit.weighting.kind
    if args.absolute_sigma and kind != "sigma":
        args.usage_error("--absolute-sigma needs --sigma-column")
    if args.measured_y and kind not in ("1/y", "1/y^2"):
        args.usage_error("--measured-y needs --weights 1/y or 1/y^2")
    return analysis.with_weighting(
        **_given(absolute_sigma=args.absolute_sigma, measured_y=args.measured_y)
    )


def _model(analysis: Analysis, args: Namespace) -> Analysis:
    options = _given(**{name: getattr(args, name) for name in MODEL_OPTIONS})
    typed = next((kind for kind in ("formula", "terms") if kind in options), None)
    kind = args.model or typed or analysis.settings.fit.model.kind
    for name in options.keys() - {option.name for option in MODELS[kind].options}:
        args.usage_error(f"--{name} does not apply to the {kind} model")
    penalised = args.penalty not in (None, "none")
    if kind not in BASES and (penalised or args.no_intercept or args.centre):
        args.usage_error(f"--penalty, --no-intercept and --centre do not apply to the {kind} model")
    analysis = analysis.with_options(**options).with_model(
        kind=kind, **_given(intercept=False if args.no_intercept else None, centre=args.centre)
    )
    penalty = _given(
        l1_ratio=args.l1_ratio,
        scale=False if args.no_scale else None,
        penalise_intercept=args.penalise_intercept,
    )
    if args.strength is not None:
        penalty["strength"] = None if args.strength == "auto" else args.strength
    analysis = analysis.with_penalty(**penalty, **_given(kind=args.penalty))
    if (
        args.strength not in (None, 0)
        and not args.penalty
        and analysis.settings.fit.penalty.kind == "none"
    ):
        args.usage_error("--lambda needs --penalty ridge, lasso or elastic-net")
    return _parameters(analysis, args)


def _parameters(analysis: Analysis, args: Namespace) -> Analysis:
    changes: dict[str, dict[str, float | None]] = {}
    for field, pairs in (("start", args.start), ("fixed", args.fix)):
        for name, value in pairs or ():
            changes.setdefault(name, {})[field] = value
    for name, (low, high) in args.bounds or ():
        changes.setdefault(name, {}).update(low=low, high=high)
    model = analysis.settings.fit.model
    asked = structs.replace(model, parameters=tuple(map(Parameter, changes)))
    check_parameters(asked, len(analysis.settings.columns.x))
    for name, fields in changes.items():
        analysis = analysis.with_parameter(name, **fields)
    return analysis
