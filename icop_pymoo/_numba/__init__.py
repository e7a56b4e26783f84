"""How kernels are compiled and cached, and the lanes of numbers that they work on."""
