"""Figures as files, and the HTML report."""

import base64
import io
import platform
import shlex
import warnings
from argparse import Namespace
from collections.abc import Mapping
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import matplotlib
import numpy as np
import scipy
from matplotlib.figure import Figure

import slep
from slep.cli.results import Columns, Drawing, Result
from slep.cli.terminal import count, is_numeric, printable, shown

_MOST_ROWS, _MOST_COLUMNS = 1000, 50
_NOT_SETTINGS = {"run", "words", "warnings", "out", "plot", "report", "top", "solver", "opt"}


def picture(draw: Drawing, suffix: str) -> bytes:
    figure = Figure((7.5, 4.2), layout="constrained")
    ax = figure.subplots()
    ax.spines[["top", "right"]].set_visible(False)
    draw(ax)
    image = io.BytesIO()
    # Text is left to the viewer, whose fonts cover more scripts than matplotlib's.
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        if suffix.lower() == ".svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=suffix[1:].lower(), dpi=200)
    return image.getvalue()


def page(result: Result, arguments: Namespace) -> str:
    settings = {
        name.replace("_", " "): value
        for name, value in vars(arguments).items()
        if name not in _NOT_SETTINGS and value is not None and value != []
    }
    versions = {"Python": platform.python_version()} | {
        module.__name__: module.__version__ for module in (slep, np, scipy, matplotlib)
    }
    figures = "\n".join(_figure(caption, draw) for caption, draw in result.figures.items())
    return Template((files(__package__) / "report.html").read_text("utf-8")).substitute(
        title=escape(printable(result.title)),
        date=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        warnings="".join(
            f'<p class="warning">{escape(printable(text))}</p>' for text in arguments.warnings
        ),
        facts=_facts(result.facts),
        figures=figures,
        features=_table(result.chosen),
        command=escape(shlex.join(["slep", *arguments.words])),
        settings=_facts(settings | result.settings),
        versions=_facts(versions),
    )


def _figure(caption: str, draw: Drawing) -> str:
    """As an image, in which nothing can run."""
    image, text = base64.b64encode(picture(draw, ".svg")).decode(), escape(caption)
    return (
        f'<figure><img alt="{text}" src="data:image/svg+xml;base64,{image}">'
        f"<figcaption>{text}</figcaption></figure>"
    )


def _facts(facts: Mapping[str, Any]) -> str:
    pairs = (f"<dt>{escape(name)}</dt><dd>{escape(_brief(facts[name]))}</dd>" for name in facts)
    return f"<dl>{''.join(pairs)}</dl>"


def _brief(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, (list, np.ndarray)):
        return shown(value)
    entries = value if isinstance(value, list) else value.ravel()
    more = f", … ({len(entries):,} in all)" if len(entries) > 12 else ""
    return ", ".join(map(shown, entries[:12])) + more


def _table(columns: Columns) -> str:
    length = max(map(len, columns.values()), default=0)
    if not length:
        return "<p>None was chosen.</p>"
    names = list(columns)[:_MOST_COLUMNS]
    styles = [' class="number"' * (i > 0 and is_numeric(columns[n])) for i, n in enumerate(names)]

    def row(tag: str, values: list[Any]) -> str:
        cells = zip(styles, values, strict=True)
        return f"<tr>{''.join(f'<{tag}{s}>{escape(shown(v))}</{tag}>' for s, v in cells)}</tr>\n"

    body = "".join(
        row("td", [columns[name][i] for name in names]) for i in range(min(length, _MOST_ROWS))
    )
    table = f"<table><thead>{row('th', names)}</thead><tbody>{body}</tbody></table>"
    note = ""
    if length > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        size = f"{count(length, 'row')} and {count(len(columns), 'column')}"
        note = f"<p>This is the start of {size}; --out saves them all.</p>"
    return f'<div class="scroll">{table}</div>{note}'
