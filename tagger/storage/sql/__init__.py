"""What all queries share, whichever database answers them."""
