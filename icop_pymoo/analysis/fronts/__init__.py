"""The analysis of studies with several objectives."""
