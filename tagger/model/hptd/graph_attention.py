"""Torch Geometric's graph attention layer."""

from unittest.mock import patch

import torch

# Torch Geometric 2.8 compiles two pooling classes as it loads, by a function that torch 2.16
# has removed. Tagger uses neither class.
with patch.object(torch.jit, "script", lambda unchanged: unchanged, create=True):
    from torch_geometric.nn import GATConv

__all__ = ["GATConv"]
