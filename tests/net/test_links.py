"""Every relative link in the Markdown files leads to a file, and to a heading if it names one."""
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.quick

TOP = Path(__file__).resolve().parents[2]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_resolves():
    links = [(page, link) for page in (*TOP.glob("*.md"), *TOP.glob("docs/*/**/*.md"),
                                       TOP / "docs/README.md")
             for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page))]
    assert links
    assert not [f"{page.relative_to(TOP)}: {link}" for page, link in links
                if not resolves(page, link)]
