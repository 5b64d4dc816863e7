"""What a row's first word says about it: Mean and Total are summaries, `Gain:` is a setting."""

import re
from functools import lru_cache

from curvefit_app.tables.sources.rows import SourceRow

_SUMMARY = re.compile(
    r"(?:(?:grand|sub|overall|group)[- ]?)?(?:totals?|totale|totaal|sum|summe|suma|somme|soma|somma"
    r"|gesamt\w*|mean|average|avg|mittel(?:wert)?|moyenne|promedio|média|gemiddelde|median"
    r"|s\.?d|st(?:an)?d?(?:ard)?\.? ?(?:dev|err|abw)\w*|sem|%? ?(?:rsd|cv)|variance|écart[- ]type"
    r"|minimum|maximum|slope|intercept|r²|r\^\d|r[- ]squared|合计|合計|平均|итого|среднее|σ)"
    r"[.:=]*(?: ?(?:%|\(.*\)|value|of .*|all))?[ :=]*",
    re.IGNORECASE,
)
_MENTION = re.compile(r"(?<![a-z])(?:mean|average|avg|mittelwert|moyenne)(?![a-z])", re.IGNORECASE)
_SETTING = re.compile(r"(?:[:=]|\w ?\[[^\[\]]{1,8}\])$")
_SIGN_OFF = re.compile(
    r"\w+ (?:by|on|at)|(?:comment|note|remark|signature)s?|operator|analyst|technician|user"
    r"|reviewer|reviewed|approved|checked|signed|date|instrument|method|protocol",
    re.IGNORECASE,
)


def label_of(row: SourceRow) -> str:
    """The row's first cell that is not empty, if that is text."""
    column = len(row.pattern) - len(row.pattern.lstrip("_"))
    return row.cells[column] if row.pattern[column : column + 1] == "t" else ""


def has_summary_label(row: SourceRow) -> bool:
    return names_a_summary(label_of(row))


def has_sign_off_label(row: SourceRow) -> bool:
    """Whether it is like `Reviewed by` or `Comment`."""
    return bool(_SIGN_OFF.fullmatch(label_of(row).strip()))


def has_setting_label(row: SourceRow) -> bool:
    """Whether it is like `Gain:`, `Gain =` or `Delay [s]`."""
    return bool(_SETTING.search(label_of(row)))


@lru_cache(maxsize=1024)
def mentions_a_summary(label: str) -> bool:
    """Whether it is like `Mean`, or like `Std 1 mean`."""
    return names_a_summary(label) or (len(label) < 60 and bool(_MENTION.search(label)))


@lru_cache(maxsize=1024)
def names_a_summary(label: str) -> bool:
    return len(label) < 60 and bool(_SUMMARY.fullmatch(label))
