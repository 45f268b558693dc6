"""Use cases. Each checks permission, owns short transactions and returns dataclasses."""
