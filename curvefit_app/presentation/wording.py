"""The sentences that go with the numbers: what was fitted, by which rules, without which rows."""

import re
from collections.abc import Iterable
from datetime import datetime

from curvefit_app.analysis.description import conventions, describe
from curvefit_app.analysis.diagnosis.notices import notices_of
from curvefit_app.analysis.left_out import without_samples
from curvefit_app.analysis.outcome import Outcome, Result
from curvefit_app.errors import listing, name_rows
from curvefit_app.fitting.result import Fit
from curvefit_app.presentation.equations.short_equation import equation_to_read
from curvefit_app.project.columns import name_of
from curvefit_app.version import __version__

PROGRAM = f"Curvefit {__version__}"

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that a terminal obeys and XML forbids."""
    return _CONTROLS.sub(" ", text)


def group_name(outcome: Outcome) -> str:
    """The name of the column that divides the rows into curves, or '' if none does."""
    return name_of(outcome.analysis.table, outcome.analysis.settings.columns.group or "")


def subject(outcome: Outcome, result: Result) -> str:
    """Such as 'abs against conc, for plate A'."""
    curve = result.curve
    text = f"{curve.y_title} against {listing([x.title for x in outcome.x])}"
    return text if curve.group is None else f"{text}, for {group_name(outcome)} {curve.group}"


def fit_and_subject(outcome: Outcome, result: Result, fit: Fit) -> str:
    return f"{describe(fit)}; {subject(outcome, result)}"


def named_equation(result: Result, fit: Fit) -> str:
    """The equation names its y already, so only a group has to be added."""
    group = result.curve.group
    return f"{group}: {equation_to_read(fit)}" if group else equation_to_read(fit)


def level_percent(outcome: Outcome) -> str:
    return f"{100 * outcome.analysis.settings.fit.level:g}%"


def left_out(outcome: Outcome, result: Result, most: int) -> str:
    """Such as 'rows 3–5, 14 (excluded by the user)', listing about `most` ranges of rows."""
    skipped = without_samples(outcome, result)
    each = max(3, most // max(1, len(skipped)))
    return "; ".join(f"{name_rows(entry.rows, each)} ({entry.reason})" for entry in skipped)


def by_curve(outcome: Outcome, texts: Iterable[tuple[Result, str]], most: int = 8) -> list[str]:
    """Each distinct text once. One that holds for only some curves starts with their names."""
    owners: dict[str, list[Result]] = {}
    for result, text in texts:
        owners.setdefault(text, []).append(result)
    everyone = [result for result, _ in outcome.fitted]
    return [
        text
        if results in (everyone, list(outcome.results))
        else f"{listing([result.curve.label for result in results], most)}: {text}"
        for text, results in owners.items()
        if text
    ]


def all_left_out(outcome: Outcome, most: int) -> list[str]:
    texts = ((result, left_out(outcome, result, most)) for result in outcome.results)
    return by_curve(outcome, texts, most)


def left_out_earlier(outcome: Outcome) -> list[str]:
    """If the data are results, what the fits that gave them went without."""
    return list(link.left_out) if (link := outcome.analysis.link) else []


def all_conventions(outcome: Outcome) -> list[str]:
    pairs = ((r, rule) for r, fit in outcome.fitted for rule in conventions(outcome, r, fit))
    return by_curve(outcome, pairs)


def all_notices(outcome: Outcome, without: tuple[str, ...] = ()) -> list[str]:
    """Each failure, and each notice but those whose code is in `without`."""
    notices = ((r, notice) for r, _ in outcome.fitted for notice in notices_of(outcome, r))
    pairs = ((result, notice.text) for result, notice in notices if notice.code not in without)
    return failures(outcome) + by_curve(outcome, pairs)


def failures(outcome: Outcome) -> list[str]:
    return [f"{r.curve.label} was not fitted. {r.error}" for r in outcome.results if r.error]


def readings(outcome: Outcome) -> list[str]:
    """How each file was read. Files that were read alike share a line."""
    sources = outcome.analysis.dataset.sources
    names: dict[str, list[str]] = {}
    for source in sources:
        names.setdefault(source.summary, []).append(source.name or source.label)
    lines = [f"{listing(own, 3)}: {text}" if sources[1:] else text for text, own in names.items()]
    return [*lines, f"The data are {link.about}."] if (link := outcome.analysis.link) else lines


def origin(outcome: Outcome) -> list[tuple[str, str]]:
    """Where the data came from, and when and by what this export was made."""
    dataset, facts = outcome.analysis.dataset, []
    for source in dataset.sources or (outcome.analysis.source,):
        name = source.name or "typed or pasted data"
        if source.name and dataset.edited:
            name += ", edited since it was read"
        facts += [("Source", name), ("SHA-256", source.sha256), ("Read as", source.summary)]
    if link := outcome.analysis.link:
        facts.append(("Data", link.about))
    facts += [
        *((f"Column {c.name}", f"computed as {c.formula}") for c in dataset.computed),
        ("Date", datetime.now().astimezone().isoformat(" ", "seconds")),
        ("Program", PROGRAM),
    ]
    return [(heading, text) for heading, text in facts if text]


def all_fits(outcome: Outcome) -> list[str]:
    return by_curve(outcome, ((result, describe(fit)) for result, fit in outcome.fitted))
