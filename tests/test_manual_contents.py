"""The manual names all that there is, and nothing that there is not."""

import re
import shlex

import typer
from pages import DOCS, ROOT

import basalganglia as bg
from basalganglia.cli import app

PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *DOCS.glob("*.md")]}
COMMANDS = typer.main.get_command(app).commands


def missing(names, page, form="{}"):
    return [name for name in names if form.format(name) not in PAGES[ROOT / page]]


def anchors(text):
    headings = re.findall(r"^#{1,3} (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def options(command):
    return {option for parameter in COMMANDS[command].params for option in parameter.opts}


def test_the_index_and_the_readme_list_every_page():
    pages = [path.stem for path in DOCS.glob("*.md") if path.stem != "index"]
    assert missing(pages, "docs/index.md", "\n{}\n") == []
    assert missing(pages, "README.md", "(docs/{}.md") == []


def test_the_gallery_has_every_picture():
    pictures = [path.relative_to(ROOT).as_posix() for path in (ROOT / "figures").rglob("*.png")]
    assert missing(pictures, "docs/gallery.md") == []


def test_the_api_pages_have_every_public_name():
    named = set(re.findall(r"`(\w+)", PAGES[DOCS / "api.md"]))
    assert set(bg.__all__) - named == set()
    assert missing(bg.plot.__all__, "docs/api.md", "`plot.{}`") == []
    documented = re.findall(
        r"^\.\. auto\w+:: [\w.]*?(\w+)\W*$", PAGES[DOCS / "signatures.md"], re.M
    )
    assert set(bg.__all__) - set(documented) == set()


def test_the_command_line_page_has_every_command_and_every_option_of_run():
    assert missing(COMMANDS, "docs/command-line.md", "`basalganglia {}") == []
    assert missing(options("run") - {"experiment"}, "docs/command-line.md") == []


def test_every_command_in_the_manual_exists_with_its_options():
    unknown = []
    for path, text in PAGES.items():
        lines = re.findall(r"(?:^|`)basalganglia ([a-z][^`\n]*)", text.replace("\\\n", ""), re.M)
        for command, *words in (shlex.split(line, comments=True) for line in lines):
            written = {word.strip("[]") for word in words if word.lstrip("[").startswith("--")}
            if command not in COMMANDS or written - options(command) - {"--help"}:
                unknown.append((path.name, command, *words))
    assert unknown == []


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
                broken.append((path.name, file, anchor))
    assert broken == []
