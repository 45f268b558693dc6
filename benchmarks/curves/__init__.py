"""Learning curves of Tagger and its peers."""
