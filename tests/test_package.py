"""The package as a whole: what it ships, what it imports, and which way its imports run."""

import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import carom

ROOT = Path(__file__).parents[1]
LAYERS = ["components", "engine", "systems", "demos"]


def sources(folder):
    return sorted((ROOT / folder).rglob("*.py"))


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: the layers and the kernels' cache see only absolute imports"
            yield node.module


def test_the_wheel_holds_every_module_under_carom_alone(tmp_path):
    project = tmp_path / "project"
    for folder in LAYERS:
        shutil.copytree(ROOT / folder, project / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "carom", project / "carom", ignore=shutil.ignore_patterns("__pycache__", *LAYERS))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, project)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation"], cwd=project, check=True)
    (wheel,) = (project / "dist").iterdir()
    shipped = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    expected = {f"carom/{path.relative_to(ROOT).as_posix()}" for folder in LAYERS for path in sources(folder)}
    assert shipped == expected | {f"carom/{path.name}" for path in (ROOT / "carom").glob("*.py")} | {
        "carom/py.typed"
    }


def test_importing_carom_imports_neither_arcade_nor_pymunk():
    code = "import sys, carom; print(*{'arcade', 'pyglet', 'pymunk', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout.split() == []


@pytest.mark.parametrize("folder", LAYERS)
def test_imports_run_one_way(folder):
    allowed = {f"carom.{layer}" for layer in LAYERS[: LAYERS.index(folder) + 1]}
    if folder == "demos":
        allowed = {"carom", "carom.arcade", "carom.ballistics", "carom.demos", "carom.testing"}
    used = {".".join(name.split(".")[:2]) for path in sources(folder) for name in imports_of(path)}
    assert {name for name in used if name.split(".")[0] == "carom"} - allowed == set()


def test_components_and_systems_are_all_importable_from_carom():
    for module in (carom.components, carom.systems):
        assert all(
            name in carom.__all__ and getattr(carom, name) is getattr(module, name) for name in module.__all__
        )
