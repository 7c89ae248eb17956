"""Results remembered by their inputs."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Worksheet:
    """The latest result of each kind, with the inputs it came from."""

    def __init__(self) -> None:
        self.formula: object = None
        """What was typed, if the results are those of a candidate."""
        self._parts: dict[str, tuple[object, Any]] = {}

    def copy(self) -> "Worksheet":
        other = Worksheet()
        other._parts = self._parts.copy()
        return other

    def part(self, kind: str, inputs: object, compute: Callable[[], Result]) -> Result:
        known = self._parts.get(kind)
        if known is None or known[0] != inputs:
            known = self._parts[kind] = inputs, compute()
        result: Result = known[1]
        return result

    def keep(self, kind: str, inputs: object, result: object) -> None:
        self._parts[kind] = inputs, result

    def known(self, kind: str, inputs: object) -> Any:
        """The result if it is still valid, else None."""
        known = self._parts.get(kind)
        return known[1] if known and known[0] == inputs else None
