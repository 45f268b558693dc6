"""Gives each level's first prompt its starting value, by a graph attention network."""

import torch
from torch import Tensor

from tagger.model.runtime.hierarchy import Hierarchy


@torch.no_grad()
def level_prompts(
    hierarchy: Hierarchy, names: Tensor, levels: int, *, published: bool = False
) -> Tensor:
    """Runs one untrained GAT layer over the concepts and a virtual node for each level."""
    # It is slow to import, and only training needs it.
    from tagger.model.hptd.graph_attention import GATConv

    classes, width = names.shape
    nodes = torch.cat([names, torch.randn(levels, width)])
    virtual = classes + hierarchy.level.clamp(max=levels - 1)
    to_classes = torch.stack([virtual, torch.arange(classes)])
    # The published graph lacks the edges back, and its prompts then learn nothing of their level.
    back = [] if published else [to_classes.flip(0)]
    edges = torch.cat([hierarchy.links, to_classes, *back], 1)
    prompts: Tensor = GATConv(width, width)(nodes, edges)[classes:]
    return prompts
