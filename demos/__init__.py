"""The gallery, its scenes and the command line, written on the public API alone."""
