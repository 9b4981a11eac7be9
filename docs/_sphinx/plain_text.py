"""From a docstring to reStructuredText.

The docstrings are plain text, since they are also the help in Python and in MATLAB.
CONTRIBUTING.md lists the few forms that have a meaning. Every other sign shows as it was typed.
"""

import re
from collections.abc import Iterator
from textwrap import dedent, indent

# A heading with its indented lines; or indented lines alone; or a paragraph.
BLOCK = re.compile(
    r"^(?:(?P<heading>[A-Z]\w*(?: \w+)?):\n)?(?P<indented>(?: .*\n(?:\n+(?= ))?)+)"
    r"|(?P<paragraph>(?:\S.*\n)+)",
    re.MULTILINE,
)
# The names, a default in parentheses that may itself hold a colon, and the text.
ENTRY = re.compile(r"([*\w.]+(?:, [*\w.]+)*)( \(.*?\))?: (.*)")
# The signs of markup, and a start such as "0. In" that would begin a numbered list.
MARKUP = re.compile(r"[\\*|`_:<>\[\]+#@-]|^[(\w](?=\w*[.)])")


def inline(text: str) -> str:
    """On one line. What stands in backticks is code, and a link if it is a public name."""
    parts = re.split(r"`+([^`]+)`+", " ".join(text.split()))
    parts[::2] = [MARKUP.sub(r"\\\g<0>", words) for words in parts[::2]]
    parts[1::2] = [
        f"`{code}`" if re.fullmatch(r"\w[\w.]*", code) else f"``{code}``" for code in parts[1::2]
    ]
    # Markup needs a boundary on both sides. An escaped space is one, and does not show.
    return "\\ ".join(filter(None, parts))


def verbatim(text: str, language: str) -> str:
    return f".. code-block:: {language}\n\n{indent(text, '   ')}"


def section(heading: str, body: str) -> Iterator[str]:
    yield f".. rubric:: {heading}"
    items = re.split(r"\n+(?=\S)", body)
    if heading.startswith("Example"):
        yield verbatim(body, "python")
    elif heading == "References":
        yield from map(inline, items)
    elif not ENTRY.match(body):
        yield from map(inline, body.split("\n\n"))
    else:
        for item in items:
            if entry := ENTRY.match(" ".join(item.split())):
                names, default, text = entry.groups("")
                yield f"**{inline(names)}** {inline(default)}\n   {inline(text)}"
            else:
                yield inline(item)


def restructured(docstring: str) -> str:
    parts: list[str] = []
    for block in BLOCK.finditer(docstring + "\n"):
        if block["paragraph"]:
            parts.append(inline(block["paragraph"]))
        elif block["heading"]:
            parts += section(block["heading"], dedent(block["indented"]))
        else:
            parts.append(verbatim(dedent(block["indented"]), "text"))
    return "\n\n".join(parts) + "\n"
