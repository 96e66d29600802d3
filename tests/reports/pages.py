"""Reading a report with the standard library's parser, and the inputs that the tests share."""

import shlex
import sys
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

from command_line import run, save

EXAMPLE = Path(__file__).parents[2] / "examples" / "prompts" / "release-notes.md"

# It tries to leave an attribute and each element that holds text, and then to run and to load.
# Its audit has a fix that is applied, and not advice alone.
FIXABLE = "The depot opens early and keeps spare wheels. " * 12 + "Answer the {{question}}.\n"
MARKUP = (
    "\"'></title></style></q></svg><script>window.ran=1</script>"
    "<img src=x onerror=window.ran=1>&amp;<!--"
)
# The same for a file's name, which cannot hold a slash.
MARKUP_NAME = "\"'><img src=x onerror=window.ran=1>" + "n" * 90
LONG_WORD = "w" * 400


@dataclass
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def classes(self):
        return self.attributes.get("class", "").split()

    @property
    def text(self):
        return "".join(c if isinstance(c, str) else c.text for c in self.children)

    @property
    def words(self):
        return " ".join(self.text.split())

    def walk(self):
        for child in self.children:
            if isinstance(child, Element):
                yield child
                yield from child.walk()

    def all(self, selector):
        """The elements inside that match `tag`, `.class`, `tag.class` or `#id`."""
        if selector.startswith("#"):
            return [each for each in self.walk() if each.attributes.get("id") == selector[1:]]
        tag, _, name = selector.partition(".")
        found = (each for each in self.walk() if tag in ("", each.tag))
        return [each for each in found if not name or name in each.classes]

    def one(self, selector):
        [found] = self.all(selector)
        return found


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].children.append(element)
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def parse(html):
    """The tree of a page, in which every element must be closed in its turn."""
    parser = _Parser()
    parser.feed(html if isinstance(html, str) else b"".join(html).decode())
    parser.close()
    [root] = parser.open
    return root


def page_of(*arguments):
    return parse(run(*arguments, "--format", "html").stdout)


def prompt_text(line):
    """A line of a listing, without the tags and badges that follow its marks."""
    pieces = line.one(".text").children
    return "".join(
        c if isinstance(c, str) else c.text for c in pieces if isinstance(c, str) or c.tag == "mark"
    )


def program(name, reply):
    """An `exec:` model that prints the expression `reply`, in which `text` is its input."""
    script = save(name, f"import sys\ntext = sys.stdin.read()\nprint({reply})\n")
    return f"exec:{shlex.join([sys.executable, '-S', str(script)])}"
