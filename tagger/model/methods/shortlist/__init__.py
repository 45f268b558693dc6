"""The methods that start from the shortlist of the quick stage: fast, quick and hptd."""
