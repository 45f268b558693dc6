"""The methods that a model can be trained by."""
