"""Reads the examples in the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def script(page):
    """Run a page's Python examples in turn, and return the names that they define."""
    names = {"__name__": "__main__"}
    exec("\n".join(examples(page, "python")), names)
    return names
