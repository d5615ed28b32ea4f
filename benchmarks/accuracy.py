"""Prints the tables of docs/accuracy.md, and writes its plots beside it."""

from pathlib import Path

from matplotlib.figure import Figure

from accuracy_scenes import CORNER_SECONDS, SECONDS, corner, spring_errors, stairs
from carom import Circle, EulerSystem, ExactSystem, PymunkSystem, SpringContactSystem, Velocity
from carom.demos.examples.floor import FloorSystem
from carom.demos.examples.verlet import VerletSystem
from carom.testing import check_system, cross_check

DOCS = Path(__file__).parents[1] / "docs"
RATES = 240, 960, 3840, 15360
LADDERS = {
    "PymunkSystem": ("max_step", PymunkSystem, {f"1/{rate}": 1 / rate for rate in RATES}),
    "EulerSystem": ("max_step", EulerSystem, {f"1/{rate}": 1 / rate for rate in RATES}),
    "SpringContactSystem": (
        "contact_time",
        SpringContactSystem,
        {f"{s:g}": s for s in (8e-3, 2e-3, 5e-4, 1.25e-4)},
    ),
}


def show(title: str, headings: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n", f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", sep="\n")
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


def orders() -> None:
    systems = ExactSystem, SpringContactSystem, EulerSystem, PymunkSystem, VerletSystem, FloorSystem
    rows = [[f"`{system.__name__}`", str(check_system(system)).rpartition(" ")[2]] for system in systems]
    show("Order", ["System", "Observed order"], rows)


def convergence() -> None:
    figure, scenes = Figure(figsize=(11, 4), layout="constrained"), {**SECONDS, corner: CORNER_SECONDS}
    for axes, (name, (setting, make, values)) in zip(
        figure.subplots(1, 3, sharey=True), LADDERS.items(), strict=True
    ):
        rows, steps = [], list(values.values())
        for scene, seconds in scenes.items():
            systems = [ExactSystem(), *(make(**{setting: value}) for value in steps)]
            errors = [run.position_error for run in cross_check(scene, systems, seconds).runs[1:]]
            rows.append([scene.__name__, *(f"{error:.1e}" for error in errors)])
            radius = scene().query(Circle, Velocity)[0][Circle].radius
            axes.loglog(steps, [error / radius for error in errors], "o-", label=scene.__name__)
        axes.loglog(steps, [2 * step / steps[0] for step in steps], "k:", label="first order")
        axes.set(title=name, xlabel=f"{setting} (s)", ylim=(2e-4, 3))
        axes.set_xticks(steps, list(values))
        axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
        show(name, [f"`{setting}`", *values], rows)
    figure.axes[0].set_ylabel("Distance from ExactSystem, in radii")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    figure.savefig(DOCS / "convergence.png", dpi=90)


def against_scipy() -> None:
    usual, fine = spring_errors(), spring_errors(1e-9)
    rows = [[label, f"{usual[label]:.1e}", f"{fine[label]:.1e}"] for label in usual]
    show("solve_ivp", ["Lane", "`rtol=1e-6`", "`rtol=1e-9`"], rows)


def defaults() -> None:
    systems = [ExactSystem(), EulerSystem(), SpringContactSystem(), PymunkSystem()]
    comparison = cross_check(stairs, systems, SECONDS[stairs])
    print(f"\n{comparison}")
    comparison.plot(DOCS / "stairs.png")


if __name__ == "__main__":
    orders()
    convergence()
    against_scipy()
    defaults()
