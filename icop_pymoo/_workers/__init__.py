"""Running users' code reproducibly, in this process or in others, and stopping it."""
