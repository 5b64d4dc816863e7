"""What a column says of a well, by its heading."""

import re

from curvefit_app.tables.plates.axes import CONCENTRATION

SAMPLE, ROLE, CONC, DILUTION = "Sample", "Role", "Conc", "Dilution"

SUPERSEDED = " in file"
"""Ends the name of a file's own column once a map has taken over what it said."""

TYPE_HEADING = re.compile(r"(?i)((sample|well|injection)[ _]?)?(type?|role|task|content|kind)")
NAME_HEADING = re.compile(
    r"(?i)((samples?|specimen|probe)[ _]?(name|id|label|text)?|well[ _]?(id|name)|name|id|label)"
)
_DILUTION = re.compile(r"(?i)(sample )?dil.*|conc/dil \(samples\)")


def subject_of(heading: str) -> str | None:
    """One of the four names above, or None for any other column."""
    for subject, pattern in ((SAMPLE, NAME_HEADING), (ROLE, TYPE_HEADING), (DILUTION, _DILUTION)):
        if pattern.fullmatch(heading):
            return subject
    return CONC if CONCENTRATION.search(heading) else None
