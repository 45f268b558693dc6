"""Turns logits into confidences, and confidences into ticks."""
