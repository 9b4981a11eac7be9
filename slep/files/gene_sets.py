"""Gene sets from a .gmt file."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from slep._core import cells
from slep._core.drafts import FilePath
from slep.files.compression import content_of
from slep.files.formats import checked_encoding
from slep.files.messages import listed
from slep.files.not_text import not_text


def read_gmt(
    path: FilePath, features: Iterable[object] | None = None, *, encoding: str | None = None
) -> dict[str, list[str]]:
    """Read gene sets from a .gmt file, for `slep.penalties.LatentGroup`.

    Each line of the file has the name of a set, a description and the members, separated by tabs.

    Args:
        path: The name of the file.
        features: The names of the features in your data. If they are given, only members among them
            are kept, and empty sets are dropped. Letter case is ignored, and the result has the
            features' spelling.
        encoding: The text encoding (default UTF-8).

    Returns:
        A dict from the name of each set to the list of its members.
    """
    encoding = checked_encoding(encoding)
    try:
        text = content_of(Path(path)).decode(encoding)
    except UnicodeError:
        text = None
    if text is None or "\0" in text:  # no text holds this
        raise not_text(Path(path), encoding, "UTF-8")
    lines = re.split("\r\n?|\n", text.removeprefix("\ufeff"))
    sets: dict[str, list[str]] = {}
    descriptions = set()
    for number, line in enumerate(lines, 1):
        name, *fields = (field.strip().strip('"') for field in line.split("\t"))
        if not name and not any(fields):
            continue
        if not name or not fields:
            raise ValueError(
                f"{path}, line {number} is not a gene set; it needs a name, a description and the "
                "members, with tabs between them"
            )
        if name in sets:
            raise ValueError(f"{path}, line {number} repeats the set {name!r}; rename one of them")
        sets[name] = list(dict.fromkeys(filter(None, fields[1:])))
        descriptions.add(cells.folded("" if fields[0] == name else fields[0]))
    if not any(sets.values()):
        raise ValueError(f"{path} has no gene set with members")
    if features is None:
        return sets
    names = list(map(str, features))
    # A single one may be a placeholder such as "na".
    if len(descriptions) > 1 and descriptions <= set(map(cells.folded, names)):
        raise ValueError(
            f"every set in {path} has a feature as its description, so its first member would be "
            "lost; put a description, which may be empty, between the name and the members"
        )
    return _among(sets, names, path)


def _among(sets: dict[str, list[str]], features: list[str], path: FilePath) -> dict[str, list[str]]:
    alike = defaultdict(list)
    for feature in features:
        alike[cells.folded(feature)].append(feature)
    matches = {}
    for member in {member: None for members in sets.values() for member in members}:
        found = alike.get(cells.folded(member), [])
        matches[member] = [member] if member in found else found
    kept = {
        name: list(dict.fromkeys(feature for member in members for feature in matches[member]))
        for name, members in sets.items()
    }
    if not any(kept.values()):
        raise ValueError(
            f"no member of a set in {path} is a feature; the sets have {listed(matches, 3)}, and "
            f"the features are {listed(features, 3)}"
        )
    return {name: members for name, members in kept.items() if members}
