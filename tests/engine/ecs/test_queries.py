import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import carom
from carom import Box, Circle, Drag, Mass, Position, Restitution, Segment, Spin, Velocity, World
from carom.engine.ecs.state import state_of
from support import Still


@carom.component
class Tag:
    pass


@carom.component
class Target:
    x: float
    y: float


@carom.component
class Named:
    name: str
    rank: int = 7


@pytest.fixture
def world():
    return World(Still())


def test_spawn_many_takes_arrays_then_shared_values(world):
    xy = np.arange(12, dtype=np.float32).reshape(3, 4)[:, ::2]
    columns = {Position: xy, Circle: {"radius": [1, 2, 3]}, Mass: [4, 5, 6], Named: {"name": list("abc")}}
    balls = world.spawn_many(columns, Restitution(1), Tag(), Spin(2))
    assert balls[Position].tolist() == xy.tolist()
    assert balls[Velocity].tolist() == [[0, 0]] * 3
    assert balls[Circle].radius.tolist() == [1, 2, 3]
    assert balls.mass.tolist() == [4, 5, 6]
    assert [ball[Named] for ball in balls] == [Named("a"), Named("b"), Named("c")]
    assert (balls[-1][Restitution], balls[0][Mass], Tag in balls[1]) == (Restitution(1), Mass(4), True)


def test_spawn_many_takes_shapes_shared_or_one_by_one(world):
    walls = [Segment((0, 0), (1, 1)), Segment((0, 0), (2, 2))]
    assert [wall[Segment] for wall in world.spawn_many({Segment: walls})] == walls
    assert [wall[Segment] for wall in world.spawn_many({Position: np.ones((2, 2))}, walls[0])] == [
        walls[0]
    ] * 2
    assert len(world.spawn_many({Position: []}, Tag())) == 0


@pytest.mark.parametrize(
    ("columns", "error", "message"),
    [
        ({Position: np.zeros((3, 3))}, ValueError, r"Position needs an array of shape \(n, 2\)"),
        ({Position: [(0, 0), (1,)]}, ValueError, "Position needs a rectangular array"),
        ({Position: np.zeros((3, 2)), Circle: [1, 2]}, ValueError, r"Circle\.radius needs one value or 3"),
        ({Circle: [1, np.nan]}, ValueError, r"Circle\.radius .* not nan \(at index 1\)"),
        ({Circle: ["1"]}, TypeError, r"Circle\.radius"),
        ({Circle: {"size": [1]}}, TypeError, "no field 'size'"),
        ({Box: {"width": [1]}}, TypeError, r"Box\.height is missing"),
        ({Segment: {"a": [(0, 0)], "b": [(0, 0)]}}, ValueError, "must differ"),
        ({Circle: 1}, ValueError, "at least one array"),
        ({int: [1]}, TypeError, "not a component"),
    ],
)
def test_a_bad_column_spawns_nothing(world, columns, error, message):
    with pytest.raises(error, match=message):
        world.spawn_many(columns)
    assert len(world.query()) == 0


def test_bulk_writes_keep_the_fields_they_leave_out(world):
    balls = world.spawn_many({Velocity: [(1, 2), (3, 4)]}, Drag(1, dry=5))
    balls.set(Velocity, balls[Velocity] + (10, 0))
    balls.set(Drag, linear=[2, 3])
    balls.set(Target(8, 9))
    assert balls[Velocity].tolist() == [[11, 2], [13, 4]]
    assert [ball[Drag] for ball in balls] == [Drag(2, dry=5), Drag(3, dry=5)]
    assert balls[Target].tolist() == [[8, 9]] * 2
    assert tuple(balls[0][Target]) == (8, 9)


def test_a_bad_bulk_write_changes_no_row(world):
    ball, _ = world.spawn(Position(0, 0), Circle(1)), world.spawn(Position(1, 1), Box(1, 1))
    both = world.query(Position)
    with pytest.raises(ValueError, match=r"Position\.y"):
        both.set(Position, [(5, 5), (6, np.inf)])
    with pytest.raises(ValueError, match="one shape"):
        both.set(Circle, radius=2)
    with pytest.raises(ValueError, match="read-only"):
        both[Position][0, 0] = 3
    with pytest.raises(KeyError, match="not every entity"):
        both[Circle]
    assert (both[Position].tolist(), ball[Circle]) == ([[0, 0], [1, 1]], Circle(1))


def test_iteration_passes_over_entities_despawned_meanwhile(world):
    first, second, third = world.spawn_many({Mass: [1, 2, 3]})
    seen = []
    for entity in world.query(Mass):
        seen.append(entity)
        if entity == first:
            second.despawn()
    assert seen == [first, third]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(["spawn", "many", "despawn", "tag", "untag"]), st.integers(0, 40))))
def test_a_query_follows_every_change_in_the_order_of_spawning(actions):
    world, model = World(Still()), {}
    query = world.query(Mass, without=[Tag])
    for action, number in actions:
        chosen = list(model)[number % len(model)] if model else None
        if action == "spawn":
            model[world.spawn(Mass(number + 1))] = [number + 1, False]
        elif action == "many":
            model.update({new: [9, False] for new in world.spawn_many({Mass: np.full(number, 9)})})
        elif chosen and action == "despawn":
            chosen.despawn()
            del model[chosen]
        elif chosen:
            chosen.set(Tag()) if action == "tag" else chosen.remove(Tag)
            model[chosen][1] = action == "tag"
        expected = {entity: mass for entity, (mass, tagged) in model.items() if not tagged}
        assert (list(query), query[Mass].value.tolist()) == (list(expected), list(expected.values()))


def test_an_array_of_bools_chooses_the_entities_to_write_or_despawn():
    world = World(Still())
    balls = world.spawn_many({Position: [(x, 0) for x in range(5)]}, Velocity(0, 0))
    odd = balls[balls[Position][:, 0] % 2 == 1]
    odd.set(Velocity, [(1, 0), (3, 0)])
    assert balls[Velocity][:, 0].tolist() == [0, 1, 0, 3, 0]
    balls[np.zeros(5, bool)].set(Velocity(9, 9))
    balls[balls[Position][:, 0] > 2].despawn()
    assert (balls[Velocity][:, 0].tolist(), list(odd)) == ([0, 1, 0], [balls[1]])
    for wrong in (np.ones(5, bool), np.arange(3), np.ones((3, 2), bool)):
        with pytest.raises(ValueError, match="among 3 entities give as many bools"):
            balls[wrong]


@pytest.mark.parametrize("rows", [(0, 1, 2, 3), (0, 2, 1, 3), (3, 2, 1, 0), (0, 1, 3)])
def test_positions_are_copies_in_the_order_of_spawning_whichever_rows_they_have(rows):
    world = World(Still())
    old = [world.spawn() for _ in range(4)]
    for row in reversed(rows):
        old[row].despawn()
    for n in range(len(rows)):
        world.spawn(Position(n, -n))
    positions = world.query(Position)[Position]
    world.query(Position).set(Position(9, 9))
    assert positions.tolist() == [[n, -n] for n in range(len(rows))]
    assert not positions.flags.writeable


@pytest.mark.parametrize("count", [3, 300])
def test_each_read_is_a_copy_of_the_present_values_even_after_the_table_has_grown(world, count):
    places = np.arange(2.0 * count).reshape(-1, 2)
    balls = world.spawn_many({Position: places}, Velocity(0, 0))
    reads = [balls[Position], balls[Position]]
    state_of(world).store.reserve(1000)
    balls.set(Position, -places)
    reads += [balls[Position], balls[Position]]
    assert [read.tolist() for read in reads] == [(sign * places).tolist() for sign in (1, 1, -1, -1)]
    assert not any(read.flags.writeable for read in reads)
