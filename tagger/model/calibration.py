"""Turns logits into confidences that mean what they say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from torch import Tensor

from tagger.model.hierarchy import Hierarchy

# Prior mean and spread of the quick stage's weight, HPTD's weight and the bias. With few reviews
# the result stays near the quick stage alone.
PRIOR_MEAN = np.array([1.0, 0.0, 0.0])
PRIOR_SPREAD = np.array([0.08, 0.3, 0.15])


@dataclass(frozen=True)
class Logits:
    """One row a document, one slot a candidate."""

    concepts: Tensor
    quick: Tensor
    correction: Tensor

    @staticmethod
    def join(parts: Sequence["Logits"]) -> "Logits":
        columns = zip(*((p.concepts, p.quick, p.correction) for p in parts), strict=True)
        return Logits(*map(torch.cat, columns))


@dataclass(frozen=True)
class Calibration:
    quick_weight: float = 1.0
    hptd_weight: float = 0.0
    bias: float = 0.0

    @classmethod
    def fit(cls, logits: Logits, gold: Tensor, known: Tensor) -> "Calibration":
        columns = [logits.quick, logits.correction, torch.ones_like(gold)]
        inputs = torch.stack(columns, 2)[known > 0].double().numpy()
        targets = gold[known > 0].double().numpy()

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            combined, drift = inputs @ weights, (weights - PRIOR_MEAN) / PRIOR_SPREAD
            loss = (np.logaddexp(0, combined) - targets * combined).sum() + drift @ drift / 2
            return loss, (expit(combined) - targets) @ inputs + drift / PRIOR_SPREAD

        bounds = [(0.1, None), (0, None), (None, None)]
        return cls(*map(float, minimize(loss_and_gradient, PRIOR_MEAN, jac=True, bounds=bounds).x))

    def confidences(self, logits: Logits, hierarchy: Hierarchy) -> Tensor:
        """Each candidate's confidence. A parent is at least as confident as its children."""
        combined = self.quick_weight * logits.quick + self.hptd_weight * logits.correction
        own = (combined + self.bias).sigmoid()
        by_concept = torch.zeros(len(own), hierarchy.size).scatter(1, logits.concepts, own)
        return hierarchy.best_below(by_concept).gather(1, logits.concepts)
