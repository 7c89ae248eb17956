"""What an import is told and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ImportOptions:
    """The user's choices. Whatever is left empty is found out or asked."""

    dialect: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)
    """Columns for the names in the text, such as `x0`."""
    definitions: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImportedFormula:
    """`text` is in our own syntax over column identifiers; with an `error`, it is the text as found."""

    name: str
    text: str
    error: str = ""
    stated_loss: float | None = None
    loss_note: str = ""
    """Whether the stated loss was reproduced, in a sentence."""
    original: str = ""
    """The formula as the source writes it."""
    recomputed_loss: float | None = None
    loss_matches: bool | None = None


@dataclass(frozen=True)
class Variable:
    """A name in the text and the column that it stands for, which is empty until that is known."""

    name: str
    column: str = ""
    proposal: str = ""
    """A likely column, never used before the user confirms it."""
    may_be_constant: bool = False


@dataclass(frozen=True)
class Question:
    """Something only the user can settle, and the command-line options that would settle it."""

    text: str
    options: str


@dataclass(frozen=True)
class Import:
    """The formulas of one text. While questions are open they are a preview, and must not be used."""

    formulas: tuple[ImportedFormula, ...]
    dialect: str = ""
    variables: tuple[Variable, ...] = ()
    unknown_functions: tuple[str, ...] = ()
    """Each as the start of its definition, such as `damping(a, b)`."""
    questions: tuple[Question, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Reasons to doubt that the formulas are the models that were fitted."""
    definitions: tuple[str, ...] = ()
    """Those given and those in the text. The formulas do not need them."""
    possible_dialects: tuple[str, ...] = ()
    """Where the dialect is an open question, one for each reading, the proposed one first."""
    proposed_response: str = ""
    """Another column, against which the stated losses are reproduced."""

    @property
    def is_settled(self) -> bool:
        """Whether nothing needs the user's confirmation or attention."""
        doubts = self.questions or self.unknown_functions or self.warnings
        return not doubts and not any(formula.error for formula in self.formulas)
