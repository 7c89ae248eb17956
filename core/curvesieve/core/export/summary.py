"""An analysis as plain data for JSON."""

from curvesieve.core.analysis.fields import RECURRENCE_FIELDS
from curvesieve.core.analysis.results import Analysis, Assessment


def summary(analysis: Analysis) -> dict[str, object]:
    """The object that `curvesieve-cli score --json` prints. Undefined numbers are NaN here."""
    study, recommendation = analysis.study, analysis.recommendation
    grid, noise = study.grid, study.rows.noise
    return {
        "candidates": [_candidate(row, analysis) for row in analysis.candidates],
        "recommended": list(recommendation.names if recommendation else ()),
        "recommendation": recommendation and recommendation.sentence,
        "response": study.rows.response.identifier,
        "ranges": {a.name: {"low": a.low, "high": a.high, "logarithmic": a.logarithmic} for a in grid.axes},
        "grid": {"points": grid.points, "m": grid.m, "r": grid.r_factor},
        "yardsticks": {name: {"apen": e.apen, "sampen": e.sampen} for name, e in study.yardsticks.items()},
        "replicate_noise": noise and noise.deviation,
        "weights": study.weighing.kind,
        "notes": data_notes(analysis),
    }


def data_notes(analysis: Analysis) -> list[str]:
    """What was skipped while reading the data and choosing its rows."""
    rows = analysis.study.rows
    left_out = f"Rows left out for a missing response or input: {rows.incomplete:,}."
    return [*rows.data.table.notes, *([left_out] if rows.incomplete else [])]


def _candidate(row: Assessment, analysis: Analysis) -> dict[str, object]:
    entropy, parsimony, overruling = row.entropy, row.parsimony, row.overruling
    fit = row.model.fit if row.model else None
    return {
        "name": row.name,
        "formula": row.text,
        "error": row.error and str(row.error),
        "train": row.train and vars(row.train),
        "test": row.test and vars(row.test),
        "apen": entropy and entropy.apen,
        "sampen": entropy and entropy.sampen,
        "entropy_reason": (entropy and entropy.reason) or None,
        "entropy_rank": analysis.ranks.get(row.candidate.key),
        "verdict": row.status,
        "verdict_reason": (row.verdict and row.verdict.reason) or None,
        "overruled": overruling and overruling.reason,
        "findings": [
            {"kind": f.kind, "severity": f.severity, "at": dict(f.at), "message": f.message}
            for f in row.findings
        ],
        **{name: getattr(parsimony, name, None) for name in ("description_length", "aicc", "bic", "size")},
        "recurrence": row.recurrence and {name: getattr(row.recurrence, name) for name in RECURRENCE_FIELDS},
        "cv_mse": row.cross_validation and row.cross_validation.mse,
        "constants": {n: {"value": c.value, "stderr": c.stderr} for n, c in fit.constants.items()}
        if fit
        else {},
        "stated_loss": row.candidate.stated_loss,
        "notes": [*(fit.notes if fit else ()), *filter(None, [row.candidate.note])],
    }
