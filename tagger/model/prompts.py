"""Gives each level's first prompt its starting value, by a graph attention network."""

import torch
from torch import Tensor
from torch_geometric.nn import GATConv

from tagger.model.hierarchy import Hierarchy


@torch.no_grad()
def level_prompts(hierarchy: Hierarchy, name_states: Tensor, levels: int) -> Tensor:
    """Runs one untrained GAT layer over the concepts and a virtual node for each level."""
    classes, width = name_states.shape
    nodes = torch.cat([name_states, torch.randn(levels, width)])
    virtual = classes + hierarchy.level.clamp(max=levels - 1)
    to_classes = torch.stack([virtual, torch.arange(classes)])
    # The published graph lacks the edges back, and its prompts then learn nothing of their level.
    edges = torch.cat([hierarchy.links, to_classes, to_classes.flip(0)], 1)
    prompts: Tensor = GATConv(width, width)(nodes, edges)[classes:]
    return prompts
