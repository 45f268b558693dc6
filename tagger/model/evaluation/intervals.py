"""Works out shares, with the intervals that say how far they can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass

from tagger.domain.training.quality import Estimate

TAIL = 0.025  # on each side of a 95% interval


@dataclass
class Share:
    """A part of a whole, such as the right ones among the ticks, gathered document by document."""

    part: float = 0
    whole: int = 0
    squares: int = 0  # of each document's whole

    @classmethod
    def of(cls, documents: Iterable[tuple[float, int]]) -> Share:
        share = cls()
        for part, whole in documents:
            share.add(part, whole)
        return share

    @classmethod
    def of_documents(cls, part: int, whole: int) -> Share:
        """Makes the share that some documents are of all, where each counts once."""
        return cls(part, whole, whole)

    def add(self, part: float, whole: int) -> None:
        self.part += part
        self.whole += whole
        self.squares += whole * whole

    def estimate(self) -> Estimate:
        """Gives the share with Clopper and Pearson's interval.

        A document's tags tend to be right or wrong together, so it takes the worst case: that each
        document is a single, weighted trial.
        """
        from scipy.special import betaincinv  # slow to import, and most pages never need it

        if not self.whole:
            return Estimate(0, 0, 1, 0)
        value, trials = self.part / self.whole, self.whole**2 / self.squares
        right, wrong = value * trials, (1 - value) * trials
        low = float(betaincinv(right, wrong + 1, TAIL)) if right > 0 else 0.0
        high = float(betaincinv(right + 1, wrong, 1 - TAIL)) if wrong > 0 else 1.0
        return Estimate(value, low, high, self.whole)
