"""How an encoder's positions are divided between the text, the prompts and the class tokens."""

from dataclasses import dataclass

POSITIONS = 512
LEAST_TEXT = 16  # with fewer positions, not even a title fits


@dataclass(frozen=True)
class TokenBudget:
    levels: int
    classes: int
    prompts: int  # for each level
    shared: bool  # whether a level's classes share one position, as in HPTD and not in DPT
    positions: int = POSITIONS

    @property
    def _class_positions(self) -> int:
        return self.levels if self.shared else self.classes

    @property
    def text(self) -> int:
        """The positions left for the text, with its two markers."""
        return self.positions - self.levels * self.prompts - self._class_positions - 1

    @property
    def tokens(self) -> int:
        """The length of the input when the text fills its room."""
        return self.text + self.levels * self.prompts + self.classes + 1

    @property
    def arithmetic(self) -> str:
        """The sum that gives the room for the text, written out for a message."""
        return (
            f"{self.positions} positions - {self.levels} x {self.prompts} prompts - "
            f"{self._class_positions:,} for the classes - 1 end marker = {self.text:,}"
        )
