"""The colours of the gallery and of its plots."""

Color = tuple[int, int, int]

BACKGROUND = (14, 17, 24)
PANEL = (23, 28, 39)
RAISED = (35, 42, 57)
GRID = (39, 46, 62)
GROUND = (52, 62, 83)
EDGE = (104, 119, 150)
MUTED = (143, 155, 178)
TEXT = (233, 237, 245)

AMBER = (255, 186, 77)
TEAL = (64, 221, 188)
ROSE = (255, 116, 152)
BLUE = (104, 168, 255)
VIOLET = (186, 146, 255)
LIME = (180, 226, 92)
ORANGE = (255, 138, 84)
RED = (255, 107, 107)


def mix(a: Color, b: Color, share: float) -> Color:
    """The colour that lies `share` of the way from `a` to `b`."""
    red, green, blue = (round(x + (y - x) * share) for x, y in zip(a, b, strict=True))
    return red, green, blue
