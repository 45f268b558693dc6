"""Turns logits into confidences, and tunes the thresholds at which they are ticked."""
