"""What stands between an algorithm and its problem: it counts and scores each evaluation."""
