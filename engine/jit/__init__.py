"""How kernels are typed, compiled and cached."""
