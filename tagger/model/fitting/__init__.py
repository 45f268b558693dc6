"""Fine-tunes any of the networks, within the time and the memory at hand."""
