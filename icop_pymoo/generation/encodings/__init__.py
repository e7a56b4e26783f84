"""From genes in the unit cube to a landscape, and back through the gradient: one for each space."""
