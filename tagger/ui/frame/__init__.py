"""What the pages share: the visit, links, lists and components."""
