"""The problems of ioh and pymoo."""
