"""The section of a report on the Bayesian fit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from curvesieve.core.analysis.bayes_case import fit_bayes
from curvesieve.core.analysis.bayes_tables import (
    confusion_table,
    parameter_table,
    recommendation,
    row_counts,
    score_table,
)
from curvesieve.core.analysis.fields import Cell
from curvesieve.core.bayes.claims import read_choice
from curvesieve.core.bayes.learning import PLAIN, TITLES, WITH_RULES, BayesResult
from curvesieve.core.bayes.places import named_inputs
from curvesieve.core.bayes.priors import FAMILIES, chosen_priors
from curvesieve.core.bayes.setup import MODELS, Prior
from curvesieve.core.bayes.spline import Spline
from curvesieve.core.errors import InputError
from curvesieve.core.export.pages import (
    Block,
    Plot,
    banner,
    equation,
    heading,
    paragraph,
    range_text,
    rest_of,
    table,
)
from curvesieve.core.export.report_basis import MOST_RULES
from curvesieve.core.figures.bayes_pairs import PairView, figure_pair, plots_for
from curvesieve.core.progress import Progress
from curvesieve.core.project.project import Project


def bayes_section(project: Project, result: BayesResult | None, progress: Progress) -> Iterator[Block]:
    """Without a `result`, the fit is made now; the seed makes it the one that the window would show."""
    yield heading("Bayesian fit")
    try:
        result = result or fit_bayes(project, progress)
    except InputError as error:
        yield banner(f"The fit could not be made. {error}", "distrust")
        return
    yield banner(recommendation(result), "trust" if result.recommended else "distrust")
    yield from map(paragraph, result.notes[:MOST_RULES])
    yield from _curve(result)
    yield from _model(project, result)
    yield from _rules(result)
    yield from _comparison(result)
    yield from _plots(project, result)
    for name in result.fits:
        parameters = parameter_table(result, name)
        yield heading(f"Parameters {TITLES[name].lower()}", 3)
        yield table([parameters.header, *parameters.rows], 5)
    yield paragraph(
        "In the data's units. From 2.5 % to 97.5 % is the 95 % credible interval, and MAP is the most probable value.",
        "muted",
    )


def _comparison(result: BayesResult) -> Iterator[Block]:
    scores = score_table(result)
    yield heading("Comparison" if WITH_RULES in result.fits else "Figures", 3)
    yield table(
        [(*scores.header, ""), *((*r, hint) for r, hint in zip(scores.rows, scores.hints, strict=True))], 4
    )
    if confusion := confusion_table(result):
        yield table([confusion.header, *confusion.rows])


def _curve(result: BayesResult) -> Iterator[Block]:
    """A spline's pieces are too many to read."""
    if result.recommended and not isinstance((fit := result.fits[result.recommended]).model, Spline):
        ((curve, formula),) = fit.formulas.items()
        yield from equation("probability" if fit.model.classifies else curve, formula)
        at = "posterior mean" if fit.model.is_linear else "most probable values"
        yield paragraph(f"The curve of that fit, at the {at}. It is not proven sound.", "muted")


def _model(project: Project, result: BayesResult) -> Iterator[Block]:
    case, model = result.case, result.fits[PLAIN].model
    setup, columns = case.setup, project.data.table
    facts = {
        "Model": MODELS[setup.model],
        "Formula": setup.formula if setup.model == "formula" else "",
        "Knots": str(model.knots) if isinstance(model, Spline) else "",
        "Class 1": (setup.class_condition or "The higher value") if model.classifies else "",
        "Response": ", ".join(columns.column(curve).label for curve in case.curves),
        "Operating range": "; ".join(range_text(columns, axis) for axis in case.axes),
        "Rows": "{:,} for training and {:,} for testing".format(*row_counts(result)),
        "Default priors and rule terms": "On standardised data"
        if setup.standardised
        else "In the data's units",
        "Seed": str(setup.seed),
    }
    yield heading("Model and priors", 3)
    yield table([fact for fact in facts.items() if fact[1]], has_header=False, longest=3000)
    priors = [
        (
            prior.parameter,
            _prior_text(prior),
            "default" if prior == default.prior else "edited",
            default.meaning,
        )
        for default, prior in zip(model.defaults, chosen_priors(model.defaults, setup.priors), strict=True)
    ]
    yield table([("Parameter", "Prior", "Source", "Meaning"), *priors])


def _prior_text(prior: Prior) -> str:
    numbers = zip(FAMILIES[prior.family], (prior.first, prior.second), strict=False)
    return f"{prior.family}: {', '.join(f'{word} {number:.5g}' for word, number in numbers)}"


def _rules(result: BayesResult) -> Iterator[Block]:
    rules, lines = result.case.rules, list[Sequence[Cell]]()
    for rule in rules[:MOST_RULES]:
        origin = [f"discovered ({rule.grammar})" if rule.grammar else "typed"] + ["adopted"] * rule.adopted
        read, fit = read_choice(rule, result.case), result.fits[WITH_RULES]
        terms = [*dict.fromkeys(read.term_of(clause, fit.model.classifies) for clause in read.clauses)]
        share = fit.broken[rule.text]
        broken = f"{100 * share:.1f} %" if share == share else ""
        judged = ", ".join(terms + ["effect only"] * rule.effect_only)
        lines.append((rule.text, ", ".join(origin), rule.cost, rule.confidence, judged, broken))
    header = "Rule", "Origin", "Cost", "Confidence", "Judged by", "Checks broken"
    yield heading("Rules of the fit", 3)
    yield table([header, *lines]) if lines else paragraph("None.")
    yield rest_of(len(rules), MOST_RULES, "rules", "The project has them all.")


def _plots(project: Project, result: BayesResult) -> Iterator[Block]:
    """The curves run along the first input that a rule speaks of."""
    case, inputs = result.case, list(result.case.inputs)
    clauses = (clause for rule in case.rules for clause in read_choice(rule, case).clauses)
    view = PairView(along=next((name for clause in clauses for name in named_inputs(clause, inputs)), ""))
    *_, (overall, title) = plots_for(case.setup.model).items()
    captions = {"curves": "The posterior mean with its 95 % bands"}
    if len(inputs) > 1 or overall == "roc":
        captions[overall] = title
    for plot, caption in captions.items():
        for name, figure in zip(
            result.fits, figure_pair(project, result, replace(view, plot=plot)), strict=False
        ):
            if figure.x.label:
                yield Plot(figure, f"{caption}, {TITLES[name].lower()}.")
