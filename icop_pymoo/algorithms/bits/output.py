"""What `verbose=True` prints."""

from pymoo.core.algorithm import Algorithm
from pymoo.util.display.column import Column
from pymoo.util.display.output import Output

from ...problems.bits.base import BitProblem


class BitOutput(Output):
    """Shows the best fitness (on others' problems the best F), and D = n - sum(frequencies)."""

    def initialize(self, algorithm: Algorithm) -> None:
        self.maximised = isinstance(algorithm.problem, BitProblem)
        self.best = Column("best fitness" if self.maximised else "f_min")
        self.distance = Column("D")
        self.columns.append(self.best)
        if hasattr(algorithm, "frequencies"):
            self.columns.append(self.distance)

    def update(self, algorithm: Algorithm) -> None:
        super().update(algorithm)
        if len(algorithm.opt) and algorithm.opt[0].feas:
            f = algorithm.opt[0].f
            self.best.set(0.0 - f if self.maximised else f)
        if hasattr(algorithm, "frequencies"):
            self.distance.set((1 - algorithm.frequencies).sum())
