"""How well an engine runs a scene: figures from the poses that it reports, worked out alike for all."""

import numpy as np
from engines import Engine
from scipy.spatial import KDTree


def _complex(points: np.ndarray) -> np.ndarray:
    return np.asarray(points) @ (1, 1j)


def deepest_overlap(engine: Engine) -> float:
    """The greatest distance that would part two bodies. Convex polygons part along a side's normal."""
    scene, places = engine.scene, engine.positions
    tree = KDTree(places)
    if not scene.corners:
        return max(0, 2 * scene.size - tree.query(places, 2)[0][:, 1].min())
    outline = _complex(scene.corners)
    pairs = tree.query_pairs(2 * abs(outline).max(), output_type="ndarray")
    corners = _complex(places)[:, None] + np.exp(1j * engine.angles())[:, None] * outline
    sides = np.roll(corners, -1, axis=1) - corners
    inwards = 1j * sides / abs(sides)
    depths = [
        ((corners[b, None] - corners[a, :, None]) / inwards[a, :, None]).real.max(axis=2).min(axis=1)
        for a, b in (pairs.T, pairs.T[::-1])
    ]
    return np.minimum(*depths).max(initial=0)


def greatest_stretch(engine: Engine) -> float:
    """The gaps at all hinges of the worst chain, as a share of its length."""
    scene = engine.scene
    places = _complex(engine.positions).reshape(-1, scene.links)
    halves = scene.size * np.exp(1j * engine.angles()).reshape(places.shape)
    anchors = _complex(scene.positions[:: scene.links]) - scene.size
    gaps = abs(places - halves - np.column_stack([anchors, (places + halves)[:, :-1]]))[:, int(scene.loose) :]
    return gaps.sum(axis=1).max() / (2 * scene.size * scene.links)


def escaped(engine: Engine) -> str:
    scene = engine.scene
    places = _complex(engine.positions - scene.centre) * np.exp(-1j * scene.spin * engine.time)
    inside = (abs(places.real) <= scene.width / 2) & (abs(places.imag) <= scene.height / 2)
    return f"{np.sum(~inside)} escaped"


def energy(engine: Engine) -> str:
    return f"energy {np.sum(engine.velocities() ** 2) / np.sum(engine.scene.velocities**2) - 1:+.1e}"


def rest(engine: Engine) -> str:
    deepest, speeds = deepest_overlap(engine), np.hypot(*engine.velocities().T)
    return f"overlap {deepest:.2f} px, speed {np.median(speeds):.3f} px/s and at most {speeds.max():.2f}"


def sinking(engine: Engine) -> str:
    return f"top sinks {engine.scene.positions[-1, 1] - engine.positions[-1, 1]:.2f} px"


def motion(engine: Engine) -> tuple[float, float]:
    """A sample for `in_motion`: the overlap or the stretch, and the mean speed."""
    fault = greatest_stretch if engine.scene.links else deepest_overlap
    return fault(engine), np.hypot(*engine.velocities().T).mean()


def in_motion(engine: Engine, samples: list[tuple[float, float]]) -> str:
    """The median and the worst of the samples. The speed shows up an engine that stills things."""
    faults, speeds = np.transpose(samples)
    usual, worst = np.median(faults), faults.max()
    if engine.scene.links:
        fault = f"stretch {usual:.2%} and at most {worst:.2%}"
    else:
        fault = f"overlap {usual:.2f} px and at most {worst:.2f}"
    return f"{fault}, speed {speeds.mean():.0f} px/s, {escaped(engine)}"
