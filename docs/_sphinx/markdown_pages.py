"""A Sphinx extension. The pages are written to be read in the repository; this adapts them."""

import re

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


def adapt(app: Sphinx, page: str, source: list[str]) -> None:
    for pattern, replacement in REPLACEMENTS.items():
        source[0] = re.sub(pattern, replacement, source[0])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", adapt)
    return {"parallel_read_safe": True}
