"""A Sphinx extension. The pages are written to be read in the repository; this adapts them."""

import re

from docutils import nodes
from sphinx.application import Sphinx

REPLACEMENTS = {
    # A link to a file outside docs/ leads to the page that shows that file.
    r"\]\((\.\./)+examples/\)": "](/gallery/index.rst)",
    r"\]\(\.\./examples/(plot_\w+)\.py\)": r"](/gallery/\1.rst)",
    r"\]\(\.\./CHANGELOG\.md\)": "](/changelog.md)",
    r"\]\(\.\./CONTRIBUTING\.md\)": "](/contributing.md)",
    # A block of code may have the name of its file.
    r'(?m)^```(\w+) title="(.*)"$': r"```{code-block} \1\n:caption: \2\n",
}
# A browser would break the line inside 1e-6, or between a number and its unit.
QUANTITY = re.compile(r"(\d[\d.,]*(?:e-\d+| (?:s|ms|µs|ns|kB|MB|GB)\b))")


def adapt(app: Sphinx, page: str, source: list[str]) -> None:
    for pattern, replacement in REPLACEMENTS.items():
        source[0] = re.sub(pattern, replacement, source[0])


def keep_quantities_whole(app: Sphinx, page: nodes.document) -> None:
    for text in list(page.findall(nodes.Text)):
        parts = QUANTITY.split(text)
        if len(parts) > 1 and isinstance(text.parent, nodes.paragraph):
            pieces = [
                nodes.inline(text=part, classes=["quantity"]) if i % 2 else nodes.Text(part)
                for i, part in enumerate(parts)
            ]
            text.parent.replace(text, pieces)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", adapt)
    app.connect("doctree-read", keep_quantities_whole)
    return {"parallel_read_safe": True}
