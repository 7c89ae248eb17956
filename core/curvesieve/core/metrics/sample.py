"""Measured rows of one response and its inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from curvesieve.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Sample:
    """Every value is finite. `rows` says which row of the table each came from, counting from 0."""

    inputs: Mapping[str, Floats]
    response: Floats
    rows: Ints

    def __len__(self) -> int:
        return len(self.response)

    def take(self, chosen: Bools | Ints) -> "Sample":
        """Some of the rows."""
        inputs = {name: values[chosen] for name, values in self.inputs.items()}
        return Sample(inputs, self.response[chosen], self.rows[chosen])

    def typical(self) -> dict[str, float]:
        """The inputs of the measured row nearest to the median of each."""
        distance = np.zeros(len(self))
        for values in self.inputs.values():
            distance += ((values - np.median(values)) / (np.ptp(values) or 1.0)) ** 2
        row = int(distance.argmin())
        return {name: float(values[row]) for name, values in self.inputs.items()}


def join(samples: Sequence[Sample]) -> Sample:
    """The rows of several samples with the same inputs."""
    inputs = {name: np.concatenate([s.inputs[name] for s in samples]) for name in samples[0].inputs}
    return Sample(
        inputs, np.concatenate([s.response for s in samples]), np.concatenate([s.rows for s in samples])
    )
