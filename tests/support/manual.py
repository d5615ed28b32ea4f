"""The pages of the manual, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def run_examples(page):
    """Run a page's Python as one program, and return the names that it leaves."""
    names = {"__name__": __name__}
    exec(compile("\n".join(blocks_of(page, "python")), page.name, "exec"), names)
    return names
