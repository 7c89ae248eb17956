"""What the user has chosen for a Bayesian fit. Plain values only, since projects store it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

MODELS = {
    "linear": "Linear in the inputs",
    "spline": "Smooth curves (B-spline)",
    "logistic": "Two classes (logistic)",
    "formula": "A formula with constants",
}
TERMS = ("proportion", "distance", "piecewise")
"""In a classification, `proportion` is taken on the predicted probability."""
CONFIDENCES = {"low": 3.0, "moderate": 20.0, "high": 100.0, "very high": 1000.0}
"""The K of each word. The distance term's rate is K/10, and the piecewise term's deviation 1/sqrt(K)."""


@dataclass(frozen=True)
class Prior:
    """What is believed of a parameter beforehand, in the data's units. `FAMILIES` explains the numbers."""

    parameter: str = ""
    family: str = "normal"
    first: float = 0.0
    second: float = 1.0


@dataclass(frozen=True)
class BayesRule:
    """A rule in the product's rule language, and how it enters the fit."""

    text: str = ""
    confidence: str = "high"
    term: str = "proportion"
    effect_only: bool = False
    """Test the rule on one input's effect plus a free offset, not on the prediction."""
    used: bool = True
    grammar: str = ""
    """The kind of search that found the rule; empty for a typed one."""
    searched: tuple[str, ...] = ()
    """The inputs of which the search found this rule the best."""
    cost: float | None = None
    adopted: bool = False
    """The user vouches for the rule, so it need not earn its place."""

    @property
    def on_trial(self) -> bool:
        return bool(self.grammar) and not self.adopted


@dataclass(frozen=True)
class EditedGrammar:
    kind: str = ""
    text: str = ""


@dataclass(frozen=True)
class BayesSetup:
    """Columns are given by their identifiers."""

    model: str = "linear"
    formula: str = ""
    curves: tuple[str, ...] = ()
    """Further responses that the spline model fits together with the project's own."""
    knots: int = 0
    """Of each spline; 0 leaves the number to the data."""
    class_condition: str = ""
    """The rows of class 1. If empty, the response must have two values, and the higher is class 1."""
    upsample: bool = False
    standardised: bool = True
    """Whether default priors and rule terms apply to standardised data or to the data's own units."""
    priors: tuple[Prior, ...] = ()
    """Only those that differ from the defaults."""
    rules: tuple[BayesRule, ...] = ()
    """One with the text of a rule of the response says how that rule is used."""
    discover: str = ""
    """The kind of rule to search for; if empty, the first that suits the model."""
    discover_on: str = ""
    """The input to search; if empty, each in turn."""
    grammars: tuple[EditedGrammar, ...] = ()
    seed: int = 0

    @property
    def is_chosen(self) -> bool:
        """Whether anything that bears on the fit differs from the defaults."""
        return replace(self, discover="", discover_on="", grammars=()) != BayesSetup()

    def all_rules(self, response_rules: Sequence[str]) -> tuple[BayesRule, ...]:
        """The response's rules, then the fit's own. The former say nothing about a class's probability."""
        own = {rule.text: rule for rule in self.rules}
        shared = () if self.model == "logistic" else response_rules
        return tuple(({text: BayesRule(text) for text in shared} | own).values())

    def with_rule(self, rule: BayesRule, instead_of: str | None = None) -> "BayesSetup":
        """With this rule in place of the one that has its text, or the text `instead_of`, or else added."""
        old = rule.text if instead_of is None else instead_of
        rules = {(rule.text if r.text == old else r.text): r for r in self.rules} | {rule.text: rule}
        return replace(self, rules=tuple(rules.values()))

    def without_rule(self, text: str) -> "BayesSetup":
        return replace(self, rules=tuple(rule for rule in self.rules if rule.text != text))

    def edited_grammar(self, kind: str) -> str | None:
        return next((grammar.text for grammar in self.grammars if grammar.kind == kind), None)

    def with_grammar(self, kind: str, text: str | None) -> "BayesSetup":
        """With this text for a kind of rule; None restores the built-in grammar."""
        others = tuple(grammar for grammar in self.grammars if grammar.kind != kind)
        return replace(self, grammars=others if text is None else (*others, EditedGrammar(kind, text)))

    def renamed(self, rename: Callable[[str], str]) -> "BayesSetup":
        """With each column name, formula and rule passed through `rename`."""
        return replace(
            self,
            formula=rename(self.formula),
            curves=tuple(map(rename, self.curves)),
            class_condition=rename(self.class_condition),
            priors=tuple(replace(prior, parameter=rename(prior.parameter)) for prior in self.priors),
            rules=tuple(
                replace(rule, text=rename(rule.text), searched=tuple(map(rename, rule.searched)))
                for rule in self.rules
            ),
            discover_on=rename(self.discover_on),
        )
