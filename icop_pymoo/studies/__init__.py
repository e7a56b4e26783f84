"""Many runs: their plan, their store, and what is built on `compare`."""
