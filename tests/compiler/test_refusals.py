"""What would not give the same bits everywhere fails the build, and the old machine code is not run."""

import pytest

ANSWER, SAMPLE = "print(answer(10.0))", "engine/sample.py"


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("math.sin(x)", ["sample.scaled cannot be compiled", "sin", "elementary.py"]),
        ("unknown(x)", ["sample.scaled cannot be compiled", "unknown"]),
        ("x ** GAIN ** x", ["must not call the C library", "pow"]),
        ("x % GAIN", ["must not call the C library", "fmod"]),
    ],
)
def test_an_edit_that_cannot_be_compiled_is_named(checkout, expression, words):
    checkout.edit(SAMPLE, "GAIN * x", expression)
    error = checkout.error_of(ANSWER)
    assert [word for word in words if word not in error] == []


def test_a_field_of_shorter_floats_is_refused(checkout):
    checkout.edit(SAMPLE, "import math", "import math\n\nimport numpy as np")
    checkout.edit(SAMPLE, "y: float", "y: np.float32")
    assert "only floats of 64 bits, not float32" in checkout.error_of(ANSWER)


EACH_TARGET = """
from compiler import build, targets
for target in targets.TARGETS:
    try:
        build.build({target: build.sources.ROOT / target.tag}, lambda *_: None)
        print("built")
    except SystemExit as error:
        print(error)
"""


def test_a_call_that_code_generation_adds_is_refused_for_every_target(checkout):
    # LLVM has an instruction for the remainder, which no processor has.
    checkout.edit(SAMPLE, "GAIN * x", "math.copysign(x, x + 1.0)")
    checkout.edit(
        "compiler/intrinsics.py",
        '_of_reals("copysign.f64", 2)',
        "_simple(_REAL, _REAL, _REAL)(lambda builder, x, y: builder.frem(x, y))",
    )
    output, errors = checkout.start(EACH_TARGET).communicate()
    linux, linux_arm, windows, mac, mac_arm = output.splitlines()
    assert all(line.endswith("needs fmod") for line in (linux, linux_arm, mac, mac_arm)), output
    assert windows == "zig lld-link failed" and "undefined symbol: fmod" in errors
    assert not [*checkout.root.glob("*_64")]
