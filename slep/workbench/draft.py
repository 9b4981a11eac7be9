"""The texts of a form, and the job that they make. All else comes from the job's settings."""

import csv
import io
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from slep.files.from_tables import find_columns
from slep.jobs import Job, Kind, PredictJob, Section, Setting, values, worded
from slep.jobs.requests.data import DataJob
from slep.jobs.wording import phrase
from slep.workbench.session import Session
from slep.workbench.sources import Role, Source
from slep.workbench.words import spelt

_ROLES = {"model": Role.MODEL, "plink": Role.GENOTYPES}
# The inputs whose columns or variables other settings name.
_DATA = ("data", "phenotypes")
_VARIABLES_OR_FILES = ("groups", "mask", "graph")
_OF_FEATURES = ("unpenalized", "categorical")
_SWITCH = {"yes": True, "no": False}


def names_columns(setting: Setting) -> bool:
    """Whether the setting names columns or variables, rather than sheets or a column's values."""
    return setting.symbol == "NAME" and setting.section is not Section.TABLES


def joined(names: Sequence[str]) -> str:
    """Several names as one text, with quotes around any that has a comma."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()


def split(text: str, known: Sequence[str]) -> list[str]:
    names = [text] if text in known else next(csv.reader([text.replace("\n", " ")]), [])
    return [name.strip() for name in names if name.strip()]


class Draft:
    """Texts outlive a change of the task. Those that refer to the data are kept for each file.

    Attributes:
        settings: Those that the form shows.
        errors: By the name of the setting at fault, or under "" for the whole job.
        job: None while there are errors.
    """

    def __init__(self, session: Session, kind: type[Job], fixed: Mapping[str, object]) -> None:
        self._session, self._texts = session, dict[object, str]()
        self.choose(kind, fixed)

    def choose(self, kind: type[Job], fixed: Mapping[str, object]) -> None:
        """The `fixed` values are not shown."""
        self.kind, self._fixed = kind, fixed
        self.update()

    @property
    def has_sources(self) -> bool:
        return bool(self._session.sources)

    def use(self, source: Source) -> None:
        """Make it the input of every task that it suits."""
        names = [name for name, role in _ROLES.items() if role in source.paths]
        names += _DATA if source.has_samples and not names else ()
        self._texts |= dict.fromkeys(names, source.label)

    def _key(self, setting: Setting) -> object:
        if setting.kind is Kind.INPUT and setting.is_operand:
            return setting.name
        family = DataJob if issubclass(self.kind, DataJob) else self.kind
        is_of_data = setting.kind in (Kind.NAME, Kind.INPUT) or setting.name in ("solver", "loss")
        is_of_data |= setting.section in (Section.DATA, Section.TABLES, Section.COLUMNS)
        return family, self.source if is_of_data else setting.section, setting.name

    def suggestion(self, setting: Setting) -> str:
        start = "LeastR" if setting.name == "solver" else ""
        if self.source is None:
            return start
        if (value := self.source.layout.get(setting.name)) is not None:
            return "yes" if value is True else str(value)
        text = self.source.suggested.get(setting.name, "") if issubclass(self.kind, DataJob) else ""
        return text if text and (not setting.choices or text in setting.allowed) else start

    def text(self, setting: Setting) -> str:
        text = self._texts.get(self._key(setting), self.suggestion(setting))
        return text if not self.is_closed(setting) or text in self.offers(setting) else ""

    def enter(self, setting: Setting, text: str) -> None:
        self._texts[self._key(setting)] = text
        self.update()

    def stored(self, setting: Setting) -> str | None:
        return self.source.stored.get(setting.name) if self.source else None

    def is_closed(self, setting: Setting) -> bool:
        """Whether only what is offered can be entered."""
        is_listed = setting.choices or setting.offers or setting.kind is Kind.SWITCH
        return bool(is_listed or (setting.kind is Kind.INPUT and setting.is_operand))

    def offers(self, setting: Setting) -> list[str]:
        name, source = setting.name, self.source
        if setting.kind is Kind.SWITCH:
            return list(_SWITCH)
        if setting.kind is Kind.INPUT:
            has_variables = source and source.table is None and name in _VARIABLES_OR_FILES
            return [*(source.names if source and has_variables else ()), *self._files(setting)]
        if names_columns(setting):
            source = self._named(self._values.get("response_file")) if name == "response" else None
            source = source or self.source
            return [] if not source else source.features if name in _OF_FEATURES else source.names
        return list(setting.allowed or (setting.offers() if setting.offers else ()))

    def _files(self, setting: Setting) -> dict[str, str]:
        roles = [_ROLES.get(setting.name, Role.DATA)]
        roles += [Role.GENE_SETS] if setting.name == "groups" else []
        roles += [Role.GENOTYPES] if (self.kind, setting.name) == (PredictJob, "data") else []
        return {
            source.label: source.paths[role]
            for source in self._session.sources
            for role in roles
            if role in source.paths and (setting.is_operand or source is not self.source)
        }

    def _named(self, path: object) -> Source | None:
        return next((s for s in self._session.sources if path in s.paths.values()), None)

    def update(self) -> None:
        """Values bring further settings: a solver its opts, and opts.fName those of another."""
        operands = (setting.name for setting in self.kind.settings() if setting.is_operand)
        labels = [self._texts.get(name) for name in operands if name in _DATA]
        found = (source for source in self._session.sources if source.label in labels)
        self.source, self._values = next(found, None), dict[str, Any]()
        for _ in range(4):
            earlier = list(self._values)
            self.settings = [
                setting
                for setting in self.kind.settings_for(self._values)
                if setting.kind is not Kind.OUTPUT and setting.name not in self._fixed
            ]
            self._read()
            if list(self._values) == earlier:
                break
        self.job: Job | None = None
        try:
            if not self.errors:
                self.job = self.kind.from_values({**self._values, **self._fixed})
        except ValueError as error:
            self.blame(error)

    def _read(self) -> None:
        found, self.errors = {}, dict[str, str]()
        for setting in self.settings:
            text = self.text(setting)
            try:
                if text.strip() or (text and setting.name == "separator"):
                    found[setting.name] = setting.checked(self._value(setting, text))
                elif self._is_needed(setting):
                    raise ValueError(f"{spelt(setting.name)} is needed")
            except ValueError as error:
                self.errors[setting.name] = worded(error, spelt)
        self._values = found

    def _is_needed(self, setting: Setting) -> bool:
        if setting.name == "response" and issubclass(self.kind, DataJob) and self.source:
            is_elsewhere = self._values.get("response_file") or "solver" in self._values
            return not is_elsewhere and "y" not in map(str.lower, self.source.names)
        return setting.is_required and not self.stored(setting)

    def _value(self, setting: Setting, text: str) -> object:
        if setting.kind is Kind.SWITCH:
            return _SWITCH[text]
        if setting.kind is Kind.INPUT:
            path = os.path.abspath(text) if os.path.isfile(text) else text
            return self._files(setting).get(text, path)
        if setting.kind is Kind.NAME:
            return self._names(setting, text)
        if setting.kind in (Kind.INTEGER, Kind.NATURAL, Kind.NUMBER):
            return self._within_rows(setting, _number(setting, text))
        return text

    def _within_rows(self, setting: Setting, value: object) -> object:
        table = None if self._values.get("transpose") else self.source and self.source.table
        if setting.name == "folds" and table and isinstance(value, int) and value > len(table):
            raise ValueError(phrase(f"$folds is {value}, but the data has {len(table):,} rows"))
        return value

    def _names(self, setting: Setting, text: str) -> object:
        names = split(text, self.offers(setting)) if setting.many else [text]
        table = self.source and self.source.table
        if table and self.offers(setting) is table.names:
            for name in names:  # the table's own refusal looks for like names, which is slow
                if name not in table and not re.search("[:,]|^[0-9]+$", name):
                    raise ValueError(f"the data has no column {name!r:.60}")
            find_columns(table, names)
        return names if setting.many else text

    def blame(self, error: BaseException) -> None:
        """Mark the first setting that the error names."""
        text = worded(error, spelt)
        named = [setting.name for setting in self.settings if spelt(setting.name) in text]
        self.errors[min(named, key=lambda name: text.index(spelt(name)), default="")] = text


def _number(setting: Setting, text: str) -> object:
    """A text that is no number stays as it is, for the setting to refuse."""
    if setting.kind is not Kind.NUMBER:
        return int(text) if text.strip().removeprefix("-").isdecimal() else text
    if text.strip().lower() == "nan":
        return np.nan
    value = values.parse(text, phrase(f"${setting.name}"))
    return np.ravel(value) if setting.many else text if np.ndim(value) else value
