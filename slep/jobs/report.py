"""Figures as files, and the HTML report."""

import base64
import io
import platform
import warnings
from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template

import matplotlib
import numpy as np
import scipy
from matplotlib.figure import Figure

from slep import __version__
from slep._core.display import counted, printable
from slep.jobs.result import Columns, Drawing, Result
from slep.jobs.settings import concealed
from slep.jobs.wording import Spell, is_numeric, shown

_MOST_ROWS, _MOST_COLUMNS = 1000, 50
_NOT_SETTINGS = {"out", "plot", "report", "save", "solver", "opt"}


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


def page(result: Result) -> str:
    spell = result.front_end.spell
    settings = {
        name.replace("_", " "): concealed(value)
        for name, value in result.job.values().items()
        if name not in _NOT_SETTINGS
        and value is not None
        and not (isinstance(value, tuple) and not value)
    }
    versions = {"Python": platform.python_version(), "slep": __version__} | {
        module.__name__: module.__version__ for module in (np, scipy, matplotlib)
    }
    figures = "\n".join(_figure(caption, draw) for caption, draw in result.figures.items())
    return Template((files(__package__) / "report.html").read_text("utf-8")).substitute(
        title=escape(printable(result.title)),
        date=f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        warnings="".join(
            f'<p class="warning">{escape(shown(text, spell))}</p>' for text in result.warnings
        ),
        facts=_facts(result.facts, spell),
        figures=figures,
        features=_table(result.chosen, spell),
        command=escape(result.front_end.command or repr(result.job)),
        settings=_facts(settings | result.settings, spell),
        versions=_facts(versions, spell),
    )


def _figure(caption: str, draw: Drawing) -> str:
    """As an image, in which nothing can run."""
    image, text = base64.b64encode(picture(draw, ".svg")).decode(), escape(caption)
    return (
        f'<figure><img alt="{text}" src="data:image/svg+xml;base64,{image}">'
        f"<figcaption>{text}</figcaption></figure>"
    )


def _facts(facts: Mapping[str, object], spell: Spell) -> str:
    pairs = (
        f"<dt>{escape(name)}</dt><dd>{escape(_brief(facts[name], spell))}</dd>" for name in facts
    )
    return f"<dl>{''.join(pairs)}</dl>"


def _brief(value: object, spell: Spell) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, (list, tuple, np.ndarray)):
        return shown(value, spell)
    entries = value.ravel() if isinstance(value, np.ndarray) else value
    more = f", … ({len(entries):,} in all)" if len(entries) > 12 else ""
    return ", ".join(map(shown, entries[:12])) + more


def _table(columns: Columns, spell: Spell) -> str:
    length = max(map(len, columns.values()), default=0)
    if not length:
        return "<p>None was chosen.</p>"
    names = list(columns)[:_MOST_COLUMNS]
    styles = [
        ' class="number"' if i and is_numeric(columns[name][:20]) else ""
        for i, name in enumerate(names)
    ]

    def row(tag: str, values: Sequence[object]) -> str:
        cells = zip(styles, values, strict=True)
        texts = (f"<{tag}{style}>{escape(shown(value, spell))}</{tag}>" for style, value in cells)
        return f"<tr>{''.join(texts)}</tr>\n"

    body = "".join(
        row("td", [columns[name][i] for name in names]) for i in range(min(length, _MOST_ROWS))
    )
    table = f"<table><thead>{row('th', names)}</thead><tbody>{body}</tbody></table>"
    note = ""
    if length > _MOST_ROWS or len(columns) > _MOST_COLUMNS:
        size = f"{counted(length, 'row')} and {counted(len(columns), 'column')}"
        note = f"<p>This is the start of {size}; {spell('out')} saves them all.</p>"
    return f'<div class="scroll">{table}</div>{note}'
