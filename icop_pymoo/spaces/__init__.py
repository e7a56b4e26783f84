"""Search spaces: how to sample them, scale them, measure distance, and tell what belongs."""
