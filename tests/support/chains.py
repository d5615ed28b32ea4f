"""Chains of hinged links, with points as complex numbers."""

from itertools import pairwise

import numpy as np

from carom import Friction, HingeJoint, Position, Rotation
from support import crate_at

ROUGH = Friction(0.7)
LINK = 20


def planar(bodies, kind=Position):
    return np.array([complex(*body[kind]) for body in bodies])


def chain(world, points):
    """Hinged links of mass 1 between points that are LINK apart."""
    links = []
    for start, end in pairwise(points):
        middle, angle = (start + end) / 2, np.angle(end - start)
        links.append(crate_at(world, (middle.real, middle.imag), (0, 0), ROUGH, size=(LINK, 6), angle=angle))
        if len(links) > 1:
            world.spawn(HingeJoint(links[-1], links[-2], (start.real, start.imag)))
    return links


def widest_gap(links):
    centres, halves = (
        planar(links),
        LINK / 2 * np.exp(1j * np.array([link[Rotation].angle for link in links])),
    )
    return abs((centres - halves)[1:] - (centres + halves)[:-1]).max()
