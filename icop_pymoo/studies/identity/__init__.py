"""Whether a problem or an algorithm is still the one whose runs a study holds."""
