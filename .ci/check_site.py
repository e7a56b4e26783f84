"""Check the built manual for markup that was left as text, and for links that lead nowhere.

The README and the changelog are not part of the site, so they are rendered here.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown import markdown

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = "-8<-"
# A fence, a link, a line of mkdocstrings, and the rule of a table.
UNRENDERED = re.compile(r"```|\]\(\S+\)|^::: |\|:?--+:?\|", re.MULTILINE)


class Page(HTMLParser):
    """The anchors, links and text of an HTML or Markdown file."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str | None] = set()
        self.links: list[str] = []
        self.text = self.prose = ""
        self._code = 0
        text = path.read_text("utf-8")
        if path.suffix == ".md":
            text = markdown(text, extensions=["fenced_code", "tables", "toc"])
        self.feed(text)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        self.anchors.add(given.get("id"))
        self.links += filter(None, (given.get("href"), given.get("src")))
        self._code += tag in ("code", "script")

    def handle_endtag(self, tag: str) -> None:
        self._code -= tag in ("code", "script")

    def handle_data(self, data: str) -> None:
        self.text += data
        self.prose += "" if self._code else data


read = cache(Page)


def faults(path: Path) -> Iterator[str]:
    page = read(path)
    if INCLUDE in page.text:
        yield "an include is shown as text; copy the file in, so that the Markdown has it too"
    for text in UNRENDERED.findall(page.prose):
        yield f"{text!r} is shown as text"
    for link in page.links:
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = (path.parent / unquote(url.path)).resolve() if url.path else path
        if not target.exists():
            yield f"{link} leads to no file"
        elif url.fragment and unquote(url.fragment) not in read(target).anchors:
            yield f"{link} leads to no heading"


pages = [ROOT / "site" / f"{page.stem}.html" for page in sorted((ROOT / "docs").glob("*.md"))]
pages += [ROOT / "README.md", ROOT / "CHANGELOG.md"]
if found := [f"{page.relative_to(ROOT)}: {fault}" for page in pages for fault in faults(page)]:
    sys.exit("\n".join(found))
print(f"{sum(len(read(page).links) for page in pages):,} links in {len(pages)} pages are sound")
