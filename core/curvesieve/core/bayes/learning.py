"""Fit a case without and with its rules, and say which fit to use."""

from collections.abc import Mapping
from dataclasses import dataclass

from curvesieve.core.bayes.case import Case
from curvesieve.core.bayes.claims import read_choice
from curvesieve.core.bayes.contradictions import refuse_contradictions
from curvesieve.core.bayes.fitted import BayesFit, build_model, fit_model
from curvesieve.core.bayes.sampler import Effort
from curvesieve.core.bayes.trial import Gain, try_discovered
from curvesieve.core.errors import InputError
from curvesieve.core.progress import Progress, Stage

PLAIN, WITH_RULES = "plain", "with_rules"
TITLES = {PLAIN: "Without rules", WITH_RULES: "With rules"}
CONFLICT = 5.0
"""A loss of log density beyond this and three standard errors means that the rows speak against the rules."""


@dataclass(frozen=True, eq=False)
class BayesResult:
    case: Case
    fits: Mapping[str, BayesFit]
    """`plain`, and `with_rules` if any rule is in use."""
    recommended: str | None
    """None if no fit that could be recommended has converged."""
    reason: str
    trial: Gain | None
    """What the discovered rules gained on held-out training rows."""
    notes: tuple[str, ...]


def learn(case: Case, progress: Progress | None = None, effort: Effort | None = None) -> BayesResult:
    """The same case and seed give the same result, digit for digit."""
    progress, effort = progress or Progress(), effort or Effort()
    rules = [read_choice(rule, case) for rule in case.rules]
    model = build_model(case, Stage(progress, 0.0, 0.05, "Preparing the model"))
    refuse_contradictions(rules, model, progress)
    on_trial = any(rule.on_trial for rule in case.rules)
    first, second = (0.25, 0.5) if on_trial else (0.4, 1.0) if rules else (1.0, 1.0)
    fits = {PLAIN: fit_model(model, (), effort, Stage(progress, 0.05, first, "Sampling without rules"))}
    if rules:
        fits[WITH_RULES] = fit_model(
            model, rules, effort, Stage(progress, first, second, "Sampling with rules")
        )
    trial, obstacle = None, ""
    if on_trial:
        try:
            trial = try_discovered(case, Stage(progress, second, 1.0, "Trying the rules on held-out rows"))
        except InputError as error:
            obstacle = f"The discovered rules could not be tried on held-out training rows: {error}"
    choice, reason = (PLAIN, obstacle) if obstacle else _choose(case, fits, trial)
    if choice == WITH_RULES and not fits[choice].convergence.converged:
        choice, reason = PLAIN, "The fit with rules did not converge, so its figures cannot be trusted."
    recommended = choice if fits[choice].convergence.converged else None
    if recommended is None:
        reason = "Sampling did not converge. Narrow the priors of ill-determined parameters, or simplify the model."
    return BayesResult(case, fits, recommended, reason, trial, (*case.notes, *model.notes, *_notes(fits)))


def _choose(case: Case, fits: Mapping[str, BayesFit], trial: Gain | None) -> tuple[str, str]:
    if WITH_RULES not in fits:
        return PLAIN, "No rule is in use."
    evidence = ""
    if trial:
        several = sum(rule.on_trial for rule in case.rules) > 1
        subject, their = ("rules", "their") if several else ("rule", "its")
        evidence = (
            f"on training rows that the search did not see, the log predictive density changed by "
            f"{trial.total:+.1f} ± {trial.error:.1f}"
        )
        if not trial.clear:
            mixed = " Untick what was discovered to fit with your own rules alone." * (
                not all(r.on_trial for r in case.rules)
            )
            return (
                PLAIN,
                f"The discovered {subject} did not earn {their} place: {evidence}, which is no clear gain.{mixed}",
            )
        evidence = f"The discovered {subject} earned {their} place: {evidence}."
    change = Gain.of(fits[WITH_RULES].training.expected_density - fits[PLAIN].training.expected_density)
    if -change.total > max(3 * change.error, CONFLICT):
        cost = f"WAIC rises by {-2 * change.total:,.0f} ± {2 * change.error:,.0f}"
        if any(rule.adopted for rule in case.rules):
            return (
                WITH_RULES,
                f"You adopted a rule, although the training rows speak against the rules: {cost}.",
            )
        return (
            PLAIN,
            f"The training rows speak against the rules: with them {cost}. Check the rules and the model.",
        )
    return WITH_RULES, evidence or "The rules are yours, and the training rows do not speak against them."


def _notes(fits: Mapping[str, BayesFit]) -> list[str]:
    notes = [
        f"The fit {TITLES[name].lower()} has not converged: {fit.convergence.effective:,.0f} effective draws, "
        f"R-hat {fit.convergence.r_hat:.3f}."
        for name, fit in fits.items()
        if not fit.convergence.converged
    ]
    if ruled := fits.get(WITH_RULES):
        notes += [
            f"The rule '{text}' applies nowhere in the operating range, so it has no effect."
            for text in ruled.unchecked
        ]
        notes += [
            f"The fit with rules still breaks '{text}' at {share:.0%} of its checks."
            for text, share in ruled.broken.items()
            if share > 0.15
        ]
    return notes
