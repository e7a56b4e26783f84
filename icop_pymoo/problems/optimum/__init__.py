"""What is known of a problem's optimum, or of its Pareto front."""
