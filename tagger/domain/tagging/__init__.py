"""What a model proposes, and which of it is ticked."""
