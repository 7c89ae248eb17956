"""Data sets and formulas whose verdict is known by construction."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from curvesieve.core.formulas.formula import Formula, Scope, read_formula
from curvesieve.core.formulas.tree import Number, substitute
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis, looks_geometric
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import assemble
from curvesieve.core.rules.reading import read_rule
from curvesieve.core.verdicts.evidence import DEFAULTS, Evidence, gather_evidence
from curvesieve.core.verdicts.judge import judge


def formula_of(text, names=("x", "z", "w", "v")):
    return read_formula(text, Scope(names))


def values_of(text, inputs):
    formula = formula_of(text, inputs)
    return evaluate(assemble(formula.tree, list(inputs)), inputs)


def evidence_of(inputs, response, thresholds=DEFAULTS, units=("", ""), **ranges):
    """Each range is that of the data unless it is given."""
    axes = [
        Axis(
            name,
            *map(float, ranges.get(name, (x.min(), x.max()))),
            name not in ranges and looks_geometric(x),
            units[0],
        )
        for name, x in inputs.items()
    ]
    return gather_evidence(
        Sample(inputs, response, np.arange(len(response))), axes, "y", units[1], thresholds
    )


def verdict_of(text, evidence, *rules):
    names = [axis.name for axis in evidence.axes]
    return judge(formula_of(text, names), evidence, [read_rule(rule, names, ["y"]) for rule in rules])


def own_evidence(text, low, high, count=12, names=("x",)):
    """Measurements that follow the formula itself, on a grid over the range of each input."""
    grids = np.meshgrid(*[np.linspace(low, high, count)] * len(names))
    inputs = {name: grid.ravel() for name, grid in zip(names, grids, strict=True)}
    response = values_of(text, inputs)
    kept = np.isfinite(response)
    inputs = {name: values[kept] for name, values in inputs.items()}
    return evidence_of(inputs, response[kept], **dict.fromkeys(names, (low, high)))


def certified_models(shared_data):
    """Each NIST problem's name, certified model and evidence. Nelson's model is for ln(y)."""
    folder = shared_data / "nist"
    for name, problem in json.loads((folder / "nist.json").read_text(encoding="utf-8")).items():
        table = np.genfromtxt(folder / problem["csv"], delimiter=",", names=True)
        inputs = {column: np.array(table[column]) for column in problem["predictors"]}
        text = f"exp({problem['formula']})" if name == "Nelson" else problem["formula"]
        formula = read_formula(text, Scope(inputs), with_constants=True)
        values = dict(zip(problem["parameters"], map(Number, problem["certified_values"]), strict=True))
        yield (
            name,
            Formula(substitute(formula.tree, values), formula.inputs),
            evidence_of(inputs, np.array(table["y"])),
        )


BASES = (
    "{u}",
    "{u}^2",
    "1 - exp(-3*{u})",
    "{u}/(0.3 + {u})",
    "tanh(4*{u} - 2)",
    "sin(2.5*{u})",
    "sqrt({u} + 0.1)",
)
PLANTS = {
    "simple pole": ("pole", ("{w}/{d}", "{w}*tan(pi/2 + {d})", "{w}*{d}^-1",
                             "{w}/sinh({d})", "{w}*{d}/{d}^2")),
    "double pole": ("pole", ("{w}^2/{d}^2", "{w}^2/({u}^2 - 2*{c}*{u} + {c}^2)",
                             "{w}^2/(1 - cos({d}))")),
    "logarithmic pole": ("pole", ("{w}*ln(abs({d}))", "{w}*log2({d}^2)",
                                  "ln(abs({d})) - ln(abs({d}) + {w})")),
    "gap": ("undefined", ("0.01*sqrt({d}^2 - {w}^2)", "0*ln(abs({d}) - {w})", "0.01*asin({w}/abs({d}))",
                          "0.01*(abs({d}) - {w})^0.7")),
    "jump": ("jump", ("0.2*sign({d})", "0.3*(abs({d}) < {w})", "0.1*{d}/abs({d})", "0.1*atan({w}/{d})",
                      "{w}*100*floor({d}/2)", "0.2*floor(1.5*exp(-({d}/{w})^2))")),
    "spike": ("spike", ("{h}*exp(-({d}/{w})^2)", "{h}/(1 + ({d}/{w})^2)", "{h}*max(0, 1 - abs({d})/{w})",
                        "{h}*(tanh({d}/{w} + 2) - tanh({d}/{w} - 2))/2", "{h}*sech({d}/{w})")),
    "wave": ("oscillation", ("0.15*sin({u}/{w})", "0.2*sin(2*pi*35000*{u})", "0.2*cos({u}/{w})^2",
                             "0.2*sin(10*{d}/{w})*exp(-({d}/{w})^2)")),
}  # fmt: skip


@dataclass(frozen=True)
class Plant:
    kind: str
    text: str
    evidence: Evidence
    distance: Callable
    """How far a point is from the fault, as a share of the range."""

    def is_found_by(self, verdict):
        faults = [f for f in verdict.findings if (f.kind, f.severity) == (self.kind, "fault")]
        return any(self.kind == "oscillation" or self.distance(fault.at) < 1e-4 for fault in faults)


def hidden_spike(seed):
    """A tall, broad spike in two or three inputs beside a sharper harmless feature, and data without it."""
    rng = np.random.default_rng(seed)
    names = ("x", "z", "w")[: 2 + seed % 2]
    data = {name: rng.uniform(-0.5, 0.5, 200) for name in names}
    decoys = "0.3*x*tanh(300*(x - z))", "0.01*sin(300*x)*sin(200*z)", "0.04*exp(-(x^2 + (z - 0.3)^2)/1e-8)"
    base = " + ".join([*(str(rng.choice(BASES)).format(u=f"({n} + 0.5)") for n in names), rng.choice(decoys)])
    response = values_of(base, data)
    centre = rng.uniform(-0.25, 0.25, len(names)) * (seed % 3 > 0)
    squares = " + ".join(f"({name} - {c})^2" for name, c in zip(names, centre, strict=True))
    width, height = 10 ** rng.uniform(-2.3, -1.2), rng.choice([-1, 1]) * np.ptp(response)
    form = rng.choice(["{h}*exp(-({s})/{w}^2)", "{h}/(1 + ({s})/{w}^2)", "if({s} < {w}^2, {h}, 0)"])
    evidence = evidence_of(data, response, **dict.fromkeys(names, (-0.5, 0.5)))
    return formula_of(f"{base} + {form.format(h=height, s=squares, w=width)}"), evidence


def planted(seed, inputs=1):
    """A sound curve with one fault, from 1e-2 to 1e-9 of the range wide, and the data of the sound curve."""
    rng = np.random.default_rng(seed)
    names = ("x", "z", "w", "v")[:inputs]
    low, width = float(rng.choice([0, -1, 1, 750, 0.01])), float(rng.choice([1, 2, 350, 0.5]))
    count = int(rng.choice([6, 12, 40, 300]) if inputs == 1 else rng.choice([100, 300]))
    shares = rng.uniform(size=(inputs, count))
    shares[:, :2] = 0, 1
    data = {name: low + width * row for name, row in zip(names, shares, strict=True)}
    scaled = [f"(({name} - {low!r})/{width!r})" for name in names]
    base = " + ".join(str(rng.choice(BASES)).format(u=u) for u in scaled)
    response = values_of(base, data)
    span = float(np.ptp(response))
    response = response + rng.normal(0, 0.01 * span, count)
    name = list(PLANTS)[seed % len(PLANTS)]
    kind, forms = PLANTS[name]
    weights = rng.dirichlet(np.ones(inputs)) if rng.random() < 0.7 else np.eye(inputs)[0]
    u = "(" + " + ".join(f"{k!r}*{u}" for k, u in zip(weights.tolist(), scaled, strict=True) if k) + ")"
    c, w = float(rng.uniform(0.25, 0.75)), float(10 ** rng.uniform(-9, -2.3))
    d, centre = f"({u} - {c!r})", np.full(inputs, c)
    is_point = inputs > 1 and name in ("spike", "gap", "logarithmic pole") and rng.random() < 0.5
    if is_point:
        centre = rng.uniform(0.25, 0.75, inputs)
        d = (
            "sqrt("
            + " + ".join(f"({u} - {k!r})^2" for k, u in zip(centre.tolist(), scaled, strict=True))
            + ")"
        )
    plant = str(rng.choice(forms)).format(u=u, c=repr(c), d=d, w=repr(w), h=float(rng.choice([-1.2, 1.2, 5])))

    def distance(at):
        offsets = (np.array([at[name] for name in names]) - low) / width - centre
        return max(0, (math.hypot(*offsets) if is_point else abs(offsets @ weights)) - 3 * w)

    return Plant(kind, f"{base} + {span!r}*({plant})", evidence_of(data, response), distance)
