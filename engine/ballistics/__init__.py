"""Free flight as plain functions, and the searches behind aiming.

Inside this package a vector is the complex number `x + iy`, so that one formula serves a single
vector and an array of them.
"""
