"""Everything that a Bayesian fit is computed from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.bayes.setup import BayesRule, BayesSetup
from curvesieve.core.errors import InputError
from curvesieve.core.fitting.constants import Constant
from curvesieve.core.formulas.formula import Formula
from curvesieve.core.metrics.sample import Sample
from curvesieve.core.numerics.axis import Axis

MAX_RULES = 1_000


@dataclass(frozen=True, eq=False)
class Case:
    """The samples are by curve, and share their rows and inputs. Classes are given as 0 and 1."""

    setup: BayesSetup
    train: Mapping[str, Sample]
    axes: tuple[Axis, ...]
    """The operating range of each input."""
    test: Mapping[str, Sample] = field(default_factory=dict)
    rules: tuple[BayesRule, ...] = ()
    """Those in use."""
    formula: Formula | None = None
    constants: tuple[Constant, ...] = ()
    notes: tuple[str, ...] = ()
    """On what was left out of the data."""

    def __post_init__(self) -> None:
        if self.setup.seed < 0:
            raise InputError(f"The seed must be zero or more, not {self.setup.seed}.")
        if len(self.rules) > MAX_RULES:
            raise InputError(f"A Bayesian fit takes at most {MAX_RULES:,} rules, not {len(self.rules):,}.")

    @property
    def curves(self) -> tuple[str, ...]:
        return tuple(self.train)

    @property
    def first(self) -> Sample:
        """The training rows of the first curve."""
        return self.train[self.curves[0]]

    @property
    def inputs(self) -> Mapping[str, Floats]:
        return self.first.inputs

    def holding_out(self, held: Bools) -> "Case":
        """With some training rows as the only test rows."""
        train, test = ({name: s.take(rows) for name, s in self.train.items()} for rows in (~held, held))
        return replace(self, train=train, test=test)
