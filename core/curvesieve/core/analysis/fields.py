"""The columns of the candidate table, the same in the window, on the command line and in exports."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from curvesieve.core.analysis.results import Analysis, Assessment

Cell = float | int | str | None
"""NaN is undefined; None does not apply or is not computed yet."""

UNDEFINED = "undefined"


@dataclass(frozen=True)
class Field:
    key: str
    title: str
    explanation: str
    value: Callable[[Assessment, Analysis], Cell]
    reason: Callable[[Assessment], str] = lambda row: ""
    """Why the value is undefined."""
    is_text: bool = False


def cell_text(value: Cell, digits: int = 4) -> str:
    """A cell for reading."""
    if isinstance(value, float):
        return UNDEFINED if math.isnan(value) else f"{value:.{digits}g}"
    return "" if value is None else str(value)


def verdict_text(row: Assessment) -> str:
    """The verdict in a few words, with the kinds of fault."""
    if row.error or not row.verdict:
        return "error" if row.error else ""
    if row.overruling:
        return f"{row.status} (overruled)"
    if row.candidate.is_prediction:
        return "not provable"
    faults = dict.fromkeys(finding.kind for finding in row.findings if finding.severity == "fault")
    if faults:
        return f"{row.status}: {', '.join(faults)}"
    return f"{row.status}, with a warning" if row.findings else str(row.status)


def remarks(row: Assessment) -> list[str]:
    """Everything there is to say about a row in sentences."""
    overruling = row.overruling
    said = [str(row.error or ""), *(f"{finding.message}." for finding in row.findings)]
    said.append(row.verdict.reason if row.verdict else "")
    said.append(f"Overruled: {overruling.reason}" if overruling else "")
    said += row.model.fit.notes if row.model and row.model.fit else ()
    return [sentence for sentence in (*said, row.candidate.note) if sentence]


def _measure(part: str, name: str, title: str, explanation: str, key: str = "") -> Field:
    """A field that shows one attribute of one part of a row."""

    def value(row: Assessment, _: Analysis) -> Cell:
        found: Cell = getattr(getattr(row, part), name, None)
        return found

    def reason(row: Assessment) -> str:
        source = getattr(row, part)
        if part == "parsimony":
            return (
                row.train.reasons.get("mse") if row.train else ""
            ) or "There are too few rows for its constants."
        return str(source.reasons.get(name, "") if part in ("train", "test") else source.reason)

    return Field(key or name, title, explanation, value, reason)


# fmt: off
_ACCURACY = (
    ("mse", "MSE", "Mean squared error: the average squared miss. Lower is better."),
    ("pcc", "PCC", "Pearson correlation of measured and predicted values. 1 is perfect, but it ignores "
                   "a constant offset or factor."),
    ("rmse", "RMSE", "Root mean squared error: the typical miss, in the response's own unit."),
    ("mae", "MAE", "Mean absolute error: the average miss, in the response's own unit."),
    ("r2", "R²", "The share of the variation that the formula explains. 1 is perfect; 0 is no better "
                 "than the mean."),
    ("mean_percent", "Mean % error", "The average miss as a percentage of the measured value."),
    ("max_percent", "Largest % error", "The worst miss as a percentage of the measured value."),
    ("n", "Rows", "The number of rows scored."),
)
_RECURRENCE = (
    ("recurrence_rate", "Recurrence rate", "The share of pairs of points where the curve has about the same "
                                           "value."),
    ("determinism", "Determinism", "The share of recurrences that go on for two points or more. Near 1 for "
                                   "a smooth curve, lower for noise."),
    ("laminarity", "Laminarity", "The share of recurrences during which the curve lingers near one value."),
    ("mean_line", "Mean line", "For how many points two similar stretches stay similar, on average."),
    ("longest_line", "Longest line", "The most points for which two stretches stay similar."),
    ("line_entropy", "Line entropy", "How varied the lengths of similar stretches are."),
    ("trapping_time", "Trapping time", "For how many points the curve lingers near one value, on average."),
)
_TRAIN = [_measure("train", name, title, f"{text} On the training rows.") for name, title, text in _ACCURACY]
_TEST = [_measure("test", name, f"Test {title if title[1].isupper() or len(title) == 2 else title.lower()}",
                  f"{text} On the test rows.", f"test_{name}") for name, title, text in _ACCURACY]

FIELDS = {field.key: field for field in (
    Field("name", "Name", "The candidate's name.", lambda row, _: row.name, is_text=True),
    Field("verdict", "Verdict", "Accepted: proven defined, bounded and continuous over the operating range, "
          "with a shape that the data supports and within your rules. Rejected: a fault was located. "
          "Undecided: neither could be shown.", lambda row, _: verdict_text(row), is_text=True),
    *_TRAIN[:2], *_TEST[:2],
    _measure("entropy", "apen", "ApEn", "Approximate entropy of the dense curve: how irregular it is between "
             "the measurements. Lower is calmer. Compare it only on one grid."),
    _measure("entropy", "sampen", "SampEn", "Sample entropy of the dense curve: like ApEn, but no point "
             "counts as matching itself. Lower is calmer."),
    Field("entropy_rank", "Entropy rank", "1 is the calmest curve, by ApEn and then SampEn. Equal ranks are "
          "ties. A low entropy does not rule out a pole.", lambda row, all: all.ranks.get(row.candidate.key)),
    *_TRAIN[2:], *_TEST[2:],
    _measure("cross_validation", "mse", "Cross-validated MSE", "The MSE on settings that were left out while "
             "the constants were refitted. It shows how the form does where you have not measured.", "cv_mse"),
    _measure("parsimony", "description_length", "Description length", "Misfit against the noise plus the cost "
             "of the formula's structure and constants, in nats. Lower is better; 3 apart is a real difference."),
    _measure("parsimony", "aicc", "AICc", "Akaike's criterion for small samples: misfit plus a charge for each "
             "constant. Lower is better."),
    _measure("parsimony", "bic", "BIC", "The Bayesian information criterion: like AICc, with a charge that grows "
             "with the rows. Lower is better."),
    _measure("parsimony", "size", "Size", "The number of operators, names and numbers in the formula."),
    *(_measure("recurrence", *described) for described in _RECURRENCE),
    Field("stated_loss", "Stated loss", "The loss given in the file that the formula came from.",
          lambda row, _: row.candidate.stated_loss),
    Field("formula", "Formula", "The formula in CurveSieve's syntax.", lambda row, _: row.text, is_text=True),
)}
# fmt: on

MAIN_FIELDS = (
    "name",
    "verdict",
    "mse",
    "pcc",
    "test_mse",
    "test_pcc",
    "apen",
    "sampen",
    "entropy_rank",
    "formula",
)
RECURRENCE_FIELDS = tuple(name for name, _, _ in _RECURRENCE)


def applicable(keys: Collection[str], analysis: Analysis) -> list[Field]:
    """The fields among `keys` that this analysis has values for, in the table's order."""
    settings = analysis.project.settings
    absent = {field.key for field in _TEST} if analysis.study.rows.test is None else set()
    absent.update(
        () if settings.recurrence else RECURRENCE_FIELDS, () if settings.cross_validation else ["cv_mse"]
    )
    return [field for key, field in FIELDS.items() if key in keys and key not in absent]


def undefined_reasons(row: Assessment, analysis: Analysis, fields: Sequence[Field]) -> list[str]:
    """For each cause of undefined cells in the row, a sentence that names them."""
    causes: dict[str, list[str]] = {}
    for field in fields:
        value = field.value(row, analysis)
        if value != value:
            causes.setdefault(field.reason(row), []).append(field.title)
    return [f"{', '.join(titles)} {UNDEFINED}: {cause}" for cause, titles in causes.items()]
