"""The settings of a problem or an algorithm as data, by which a change is noticed."""
