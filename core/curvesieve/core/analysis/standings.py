"""What depends on all candidates at once: the entropy ranks and the recommendation."""

from collections import defaultdict
from collections.abc import Sequence

from curvesieve.core.analysis.results import Assessment, Study
from curvesieve.core.metrics.entropy import Entropies
from curvesieve.core.metrics.ranking import entropy_ranks
from curvesieve.core.numerics.axis import DEFAULT_POINTS
from curvesieve.core.verdicts.recommendation import Contender, Recommendation, recommend


def rank_all(rows: Sequence[Assessment], points: int) -> dict[int, int | None]:
    """Entropy ranks, each among the candidates whose series lie on the same points."""
    groups: dict[object, dict[int, Entropies]] = defaultdict(dict)
    for row in rows:
        if row.entropy:
            groups[row.series][row.candidate.key] = row.entropy
    ranks: dict[int, int | None] = {}
    for series, group in groups.items():
        apen, sampen = [e.apen for e in group.values()], [e.sampen for e in group.values()]
        ranked = entropy_ranks(apen, sampen, points if series is None else DEFAULT_POINTS)
        ranks.update(zip(group, ranked, strict=True))
    return ranks


def recommend_among(rows: Sequence[Assessment], ranks: dict[int, int | None], study: Study) -> Recommendation:
    accepted = [
        Contender(row.name, row.train, row.parsimony, ranks[row.candidate.key], bool(row.overruling))
        for row in rows
        if row.train and row.parsimony and row.status == "accepted"
    ]
    formulas = sum(row.parsimony is not None for row in rows)
    kind = study.weighing.kind
    # The pooled noise is a fair yardstick for the RMSE only where all rows scatter alike.
    noise = study.rows.noise if kind == "equal" else None
    return recommend(accepted, formulas, study.rows.settings, noise, kind, bool(study.rules))
