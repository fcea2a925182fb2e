"""The manual's links lead somewhere."""

import re
from urllib.parse import unquote

from harness.agent import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ +(.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


def test_every_relative_link_resolves():
    assert PAGES
    broken = []
    for page in PAGES:
        links = re.findall(r"\]\((?![a-z]+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page)))
        broken += [f"{page.relative_to(REPOSITORY)}: {link}" for link in links if not resolves(page, link)]
    assert broken == []
