"""The state of an unfinished run on disk, so that the same run can go on from there."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from tagger.files import write_whole


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # a digest of the settings and the reviews; another run's state is ignored

    def save(self, state: dict[str, Any]) -> None:
        content = io.BytesIO()
        torch.save({"run": self.run, "state": state}, content)
        write_whole(self.path, content.getvalue())

    def load(self) -> dict[str, Any] | None:
        """Reads the saved state, or gives None if it is missing, damaged or another run's."""
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except OSError, EOFError, RuntimeError, pickle.UnpicklingError:
            return None  # starting over is the remedy for a damaged one too
        return saved["state"] if saved["run"] == self.run else None
