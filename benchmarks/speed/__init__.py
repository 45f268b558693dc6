"""Times Tagger beside its peers. Each part is a module with a function `run`."""
