"""Turns logits into confidences that mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tagger.model.runtime.hierarchy import Hierarchy

# Prior mean and spread of the base logit's weight, the correction's weight and the bias. With few
# reviews the result stays near the quick stage alone. A published method may be far off.
PRIOR_MEAN = np.array([1.0, 0.0, 0.0])
NARROW_PRIOR = np.array([0.08, 0.3, 0.15])
WIDE_PRIOR = np.array([0.7, 1.0, 1.5])
# A near copy's review overrules the model: these lie above and below every tuned threshold.
COPY_HAS, COPY_REJECTS = 0.7, 0.09
UNSCORED = -1e4  # the logit of a concept that a method does not score


@dataclass(frozen=True)
class Logits:
    """A method's raw scores, with one row a document and one slot a candidate."""

    concepts: Tensor
    base: Tensor  # the quick stage's, or a published method's
    correction: Tensor  # HPTD's
    copied: Tensor  # 1 or -1 where the review of a near copy has or rejects the concept, else 0

    @staticmethod
    def join(parts: Sequence[Logits]) -> Logits:
        columns = zip(*((p.concepts, p.base, p.correction, p.copied) for p in parts), strict=True)
        return Logits(*map(torch.cat, columns))


@dataclass(frozen=True)
class Calibration:
    """The weights and the bias that turn logits into confidences."""

    base_weight: float = 1.0
    correction_weight: float = 0.0
    bias: float = 0.0

    @classmethod
    def fit(cls, logits: Logits, gold: Tensor, known: Tensor, spread: np.ndarray) -> Calibration:
        """Fits a logistic regression to held-out reviews, under a prior of the given spread."""
        from scipy.optimize import minimize  # slow to import
        from scipy.special import expit

        counted = (known > 0) & (logits.base > UNSCORED)
        columns = [logits.base, logits.correction, torch.ones_like(gold)]
        inputs = torch.stack(columns, 2)[counted].double().numpy()
        targets = gold[counted].double().numpy()

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            combined, drift = inputs @ weights, (weights - PRIOR_MEAN) / spread
            loss = (np.logaddexp(0, combined) - targets * combined).sum() + drift @ drift / 2
            return loss, (expit(combined) - targets) @ inputs + drift / spread

        bounds = [(0.1, None), (0, None), (None, None)]
        return cls(*map(float, minimize(loss_and_gradient, PRIOR_MEAN, jac=True, bounds=bounds).x))

    def confidences(self, logits: Logits, hierarchy: Hierarchy) -> Tensor:
        """Computes each candidate's confidence.

        A parent is at least as confident as its children.
        """
        combined = self.base_weight * logits.base + self.correction_weight * logits.correction
        own = (combined + self.bias).sigmoid()
        own = own.where(logits.copied <= 0, COPY_HAS + (1 - COPY_HAS) * own)
        own = own.where(logits.copied >= 0, COPY_REJECTS * own)
        by_concept = torch.zeros(len(own), hierarchy.size).scatter(1, logits.concepts, own)
        return hierarchy.best_below(by_concept).gather(1, logits.concepts)
