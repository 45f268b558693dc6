"""HPTD, the network that corrects the shortlist of the quick stage."""
