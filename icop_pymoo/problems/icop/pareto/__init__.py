"""ICOPs with several objectives, whose Pareto set and front are exact."""
