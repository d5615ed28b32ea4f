"""The tolerances of the spatial queries, with their reasons. None is in pixels or metres."""

# Outlines this close, as a share of the coordinates they came from, touch: 256 units of the last
# place, which covers the sums and turns with which a game lays its tiles as well as our own.
FLUSH = 2.0**-44
# What is true at a corner may not be true of either face, so a face is tried this many times
# that distance from it. Faces that part by a twentieth of a degree are told apart there.
OFF_CORNER = 4096.0

# A cast searches this many cells of a grid's level at a time. It decides only the cost.
STRIDE = 2.0
