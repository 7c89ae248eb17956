"""A listing as one dialect reads it, with its names given columns and its losses checked."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from curvesieve.core.arrays import Bools, Floats
from curvesieve.core.formulas.formula import Scope, bind
from curvesieve.core.formulas.parser import parse
from curvesieve.core.importers.column_search import Budget, find_columns
from curvesieve.core.importers.dialects import Dialect
from curvesieve.core.importers.listing import Listing, spread
from curvesieve.core.importers.losses import Agreement, Claim, LossCheck, Measurements, half_unit
from curvesieve.core.importers.translation import Translation, Translator
from curvesieve.core.importers.variables import Naming, numbered, propose_by_name, sort_names
from curvesieve.core.numerics.evaluator import evaluate
from curvesieve.core.numerics.program import Program, assemble
from curvesieve.core.progress import Progress
from curvesieve.core.tables.table import Table

MAX_CHECKED = 500
"""How many stated losses are recomputed; with very many rows or very long formulas it is fewer."""

_TRIAL_ROWS = 256


@dataclass(frozen=True, eq=False)
class Setting:
    """What an import is given."""

    listing: Listing
    table: Table
    response: str
    train: Bools | None
    translator: Translator
    progress: Progress

    @cached_property
    def check(self) -> LossCheck:
        data = Measurements(self.table, self.train)
        return LossCheck(data, self.response, self.listing.losses, self.listing.loss_rows)


@dataclass(frozen=True, eq=False)
class Explanation:
    """A mapping that reproduces the stated losses, and the response and rows on which it does."""

    mapping: Mapping[str, str]
    response: str
    data: str
    """`training` or `all` for the rows, `standardised`, or `remapped` against the user's choice."""

    @property
    def is_usable(self) -> bool:
        """Whether the mapping can be proposed as it is."""
        return self.data in ("training", "all")


class Interpretation:
    """Everything is worked out when first asked for. Use it with numpy's warnings off."""

    def __init__(self, setting: Setting, dialect: Dialect, translations: list[Translation]) -> None:
        self.setting = setting
        self.dialect = dialect
        self.translations = translations

    @cached_property
    def naming(self) -> Naming:
        names = dict.fromkeys(name for translation in self.translations for name in translation.names)
        return sort_names(names, self.dialect, self.setting.translator, self.setting.listing.parameters)

    def program(self, index: int) -> Program:
        """A formula whose inputs are the names as the file has them."""
        translation = self.translations[index]
        names = [name for name in dict.fromkeys(translation.names) if name not in self.naming.constants]
        # The file's names may hold spaces, so the text is read with plain ones in their place.
        slots = {name: f"v{slot}" for slot, name in enumerate(names)}
        tree = parse(translation.text({**self.naming.constants, **slots}))
        if len(names) < len(set(translation.names)):
            tree = bind(tree, Scope(set(slots.values()))).tree
        return replace(assemble(tree, list(slots.values())), inputs=tuple(names))

    @cached_property
    def claims(self) -> list[Claim]:
        entries, data = self.setting.listing.entries, self.setting.check.data
        stated = [i for i, entry in enumerate(entries) if entry.loss and self.translations[i].marked]
        stated = [i for i in stated if 0 <= float(entries[i].loss) < math.inf]
        if not stated or not data.count or self.setting.response not in data.identifiers:
            return []
        length = sum(len(self.translations[i].marked) for i in stated) / len(stated)
        affordable = int(3e9 / (length * (data.count + 5000)))
        return [
            Claim(i, self.program(i), float(entries[i].loss), half_unit(entries[i].loss))
            for i in spread(stated, min(max(affordable, 3), MAX_CHECKED))
        ]

    @cached_property
    def explanation(self) -> Explanation | None:
        if not self.claims:
            return None
        budget = Budget(self.setting.progress)
        by_name = self.naming.columns
        given = self.setting.translator.mapping
        # The tool's x1 need not be the table's x1.
        sure = {name: column for name, column in by_name.items() if name in given or numbered(name)[1] < 0}
        unchosen = {name: column for name, column in sure.items() if name not in given}
        for data, check in self._checks():
            attempts = [(data, by_name), (data, sure)][: 1 + (len(sure) < len(by_name))]
            if check is self.setting.check and len(unchosen) < len(sure):
                attempts.append(("remapped", unchosen))
            best, explanation = 0.0, None
            for how, fixed in attempts:
                share, found = find_columns(check, self.claims, fixed, budget) if best < 1 else (0, {})
                if share > best:
                    best, explanation = share, Explanation(found, check.response, how)
            if best >= 0.5:
                return explanation
            if budget.left <= 0:
                break
        return None

    def _checks(self) -> Iterator[tuple[str, LossCheck]]:
        """What the tool may have been run on, the likeliest first."""
        setting, check = self.setting, self.setting.check
        checks = [("training", check)]
        if check.data.count < setting.table.rows:
            checks.append(("all", replace(check, data=Measurements(setting.table, None))))
        bare = [claim for claim in self.claims if not claim.program.inputs][:1]
        others = [name for name in check.data.identifiers if name != setting.response]
        variants = [(data, replace(one, response=name)) for data, one in checks for name in others[:1000]]
        standardised = replace(check, data=Measurements(setting.table, setting.train, standardised=True))
        checks += [("standardised", standardised), *variants]
        # A bare constant's loss depends on the response alone, and so picks it out at once.
        for index, (data, one) in enumerate(checks):
            if index == 0 or not bare or one.agreement(bare, {}).matches:
                yield data, one
            setting.progress.check()

    @cached_property
    def proposals(self) -> dict[str, str]:
        """Columns for the open names, and for those whose losses contradict their spelling."""
        setting, naming, explanation = self.setting, self.naming, self.explanation
        found = dict(explanation.mapping) if explanation and explanation.is_usable else {}
        found = {name: column for name, column in found.items() if name not in naming.free}
        known = {**naming.columns, **found}
        rest = [name for name in naming.open if name not in known]
        known |= propose_by_name(rest, known, self.dialect, setting.table, setting.response)
        rest = [name for name in rest if name not in known]
        if len(rest) == 1 and (closest := self._closest(rest[0], known)):
            known[rest[0]] = closest
        return {name: column for name, column in known.items() if naming.columns.get(name) != column}

    def _closest(self, name: str, known: Mapping[str, str]) -> str:
        """The column that brings a formula with this one open name nearest to the response."""
        check, taken = self.setting.check, {*known.values(), self.setting.response}
        numeric = set(check.data.identifiers)
        columns = [column for column in check.data.identifiers if column not in taken]
        program = self.program(next(i for i, t in enumerate(self.translations) if name in t.names))
        is_computable = all(known.get(other) in numeric for other in program.inputs if other != name)
        if len(columns) < 2 or not is_computable or check.response not in numeric:
            return columns[0] if len(columns) == 1 else ""
        values, measured = self.trial_values(known), self.trial_rows(check.measured)
        errors = [
            np.nan_to_num(np.abs(evaluate(program, values | {name: column}) - measured), nan=math.inf)
            for column in (self.trial_rows(check.data.input(column)) for column in columns)
        ]
        known_rows = np.isfinite(measured)
        if not known_rows.any():
            return ""
        typical = np.median(np.array(errors)[:, known_rows], axis=1)
        # A formula that fits on no column, perhaps through coarse coefficients, favours none of them.
        return columns[int(np.argmin(typical)) if typical.min() < measured[known_rows].std() / 2 else 0]

    @cached_property
    def mapping(self) -> dict[str, str]:
        return {**self.naming.columns, **self.proposals}

    @cached_property
    def agreement(self) -> Agreement:
        if not self.claims:
            return Agreement(self.setting.listing.losses[0], {}, frozenset())
        return self.setting.check.agreement(self.claims, self.mapping)

    @staticmethod
    def trial_rows(values: Floats) -> Floats:
        return values[spread(range(len(values)), _TRIAL_ROWS)]

    def trial_values(self, mapping: Mapping[str, str]) -> dict[str, Floats]:
        """Some training rows of each name that has a numeric column."""
        data = self.setting.check.data
        numeric = set(data.identifiers)
        return {
            name: self.trial_rows(data.input(column)) for name, column in mapping.items() if column in numeric
        }

    def first_difference(self, other: "Interpretation") -> int | None:
        """The first formula to which another dialect gives other values, on the rows or between them."""
        rng = np.random.default_rng(0)
        points: dict[str, Floats] = {}
        for name, rows in self.trial_values(self.mapping).items():
            if (known := rows[np.isfinite(rows)]).size:
                between = known.min() + np.ptp(known) * rng.random(4 * _TRIAL_ROWS)
                points[name] = np.concatenate([np.resize(rows, _TRIAL_ROWS), between])
        for index, (ours, theirs) in enumerate(zip(self.translations, other.translations, strict=True)):
            if ours.marked != theirs.marked and ours.marked and theirs.marked:
                self.setting.progress.check()
                programs = self.program(index), other.program(index)
                for name in (*programs[0].inputs, *programs[1].inputs):
                    if name not in points:
                        points[name] = rng.normal(0, 2, 5 * _TRIAL_ROWS)
                first, second = (evaluate(program, points) for program in programs)
                if not np.allclose(first, second, rtol=1e-9, atol=0, equal_nan=True):
                    return index
        return None
