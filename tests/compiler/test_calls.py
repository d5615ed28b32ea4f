"""The extension checks what Python hands to a kernel, and the checked build every index too."""

BAD_CALLS = {
    "answer()": "TypeError",
    "answer(1.0, 2.0)": "TypeError",
    "answer('1')": "TypeError",
    "answer(10**400)": "OverflowError",
    "read(Rows(table(Row, 1)), 0.0)": "TypeError",
    "read(Rows(table(Row, 1)), 2**63)": "OverflowError",
    "read(table(Row, 1), 0)": "TypeError",
    "read(None, 0)": "TypeError",
    "read(Rows(np.zeros(2)), 0)": "TypeError",
    "read(Rows(table(Row, 4)[::2]), 0)": "ValueError",
    "first(np.zeros(2, np.float32), False)": "TypeError",
    "first(np.zeros(2, '>f8'), False)": "TypeError",
    "first(np.zeros((2, 2)), False)": "TypeError",
    "first(np.zeros(4)[::2], False)": "ValueError",
    "first([1.0], False)": "TypeError",
    "first(np.zeros(2), np.zeros(2))": "ValueError",
    "extension().bind('absent', (), False)": "LookupError",
}

TRY_EACH = """
import numpy as np
for call in {}:
    try:
        print(eval(call))
    except Exception as error:
        print(type(error).__name__)
"""


def test_values_pass_both_ways_on_every_copy_of_the_code(built):
    code = "import numpy as np; print(answer(10), first(np.array([1.5, 0, 0]), True))"
    for bits in ("128", "256", "512"):
        assert built.output_of(code, CAROM_VECTOR_BITS=bits) == "21.0 (-1.5, 3, True)"


def test_an_unknown_width_of_vectors_is_refused(built):
    assert built.output_of(TRY_EACH.format(["answer(10)"]), CAROM_VECTOR_BITS="64") == "ValueError"


def test_bad_arguments_are_refused(built):
    raised = built.output_of(TRY_EACH.format(list(BAD_CALLS))).splitlines()
    assert dict(zip(BAD_CALLS, raised, strict=True)) == BAD_CALLS


def test_the_checked_build_raises_index_error_and_leaves_the_plain_one_alone(checkout):
    (library,) = checkout.root.glob("carom/_kernels.*")
    plain = library.read_bytes()
    calls = [f"read(Rows(table(Row, 2)), {place})" for place in (1, 2, -1)] + ["first(np.zeros(0), False)"]
    assert checkout.output_of(TRY_EACH.format(calls), CAROM_CHECKED="1").split() == [
        "0.0",
        *["IndexError"] * 3,
    ]
    assert library.read_bytes() == plain
