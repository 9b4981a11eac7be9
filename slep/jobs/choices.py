"""The penalties and losses that a job can name, and the settings that their parameters become."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from typing import get_type_hints

from slep.jobs.settings import Kind, Section, Setting, spoken
from slep.jobs.wording import phrase


class Groups(Enum):
    UNUSED = auto()
    NEEDED = auto()
    NEEDED_FOR_ONE_RESPONSE = auto()  # with several, each feature is a group


@dataclass(frozen=True)
class PenaltyChoice:
    """A class of slep.penalties, a line on when to use it, and its parameters with defaults."""

    class_name: str
    summary: str
    groups: Groups = Groups.UNUSED
    defaults: Mapping[str, float] = field(default_factory=dict)


PENALTIES = {
    "l1": PenaltyChoice("L1", "the lasso, which chooses single features"),
    "group": PenaltyChoice("Group", "chooses whole groups", Groups.NEEDED_FOR_ONE_RESPONSE),
    "sparse-group": PenaltyChoice(
        "SparseGroup",
        "chooses groups, and features within them",
        Groups.NEEDED_FOR_ONE_RESPONSE,
        {"l1_ratio": 0.5},
    ),
    "tree": PenaltyChoice("Tree", "for groups that nest", Groups.NEEDED),
    "overlapping": PenaltyChoice(
        "Overlapping", "for groups that share features", Groups.NEEDED, {"l1_ratio": 0}
    ),
    "fused": PenaltyChoice("Fused", "for features in a sequence", defaults={"fusion": 1}),
    "trace": PenaltyChoice("TraceNorm", "for several responses with few common factors"),
}
# The symbol and the help of each parameter above.
_PARAMETERS = {
    "l1_ratio": ("R", "the share of the lasso"),
    "fusion": ("F", "the weight of the jumps"),
}
_KINDS: dict[object, Kind] = {int: Kind.INTEGER, bool: Kind.SWITCH, str: Kind.TEXT}


def loss_names() -> list[str]:
    """Least squares first."""
    from slep.losses import BY_NAME

    return sorted(BY_NAME, key=lambda name: not BY_NAME[name].is_least_squares)


def parameters() -> list[Setting]:
    """One setting for each name that a penalty or a loss has as a parameter."""
    from slep.losses import BY_NAME

    about = {name: (Kind.NUMBER, *words) for name, words in _PARAMETERS.items()}
    for loss in BY_NAME.values():
        for entry in fields(loss):
            kind = _KINDS.get(get_type_hints(loss)[entry.name], Kind.NUMBER)
            text = entry.metadata.get("help", entry.name).replace("$", "")
            about.setdefault(entry.name, (kind, entry.name[0].upper(), text))
    settings, defaults = [], _defaults("penalty") | _defaults("loss")
    for name, (kind, symbol, text) in about.items():
        uses = (f"{key} ({spoken(own[name])})" for key, own in defaults.items() if name in own)
        text = f"{text}, for {' and '.join(uses)}"
        settings.append(Setting(Section.MODEL, kind, symbol, text, name=name))
    return settings


def _defaults(role: str) -> dict[str, Mapping[str, object]]:
    """The parameters of each penalty, or of each loss."""
    if role == "penalty":
        return {name: choice.defaults for name, choice in PENALTIES.items()}
    from slep.losses import BY_NAME

    return {
        name: {entry.name: entry.default for entry in fields(loss)}
        for name, loss in BY_NAME.items()
    }


def check_use(penalty: str, loss: str | None, given: Mapping[str, float], has_groups: bool) -> None:
    """Refuse what would have no effect."""
    if has_groups and PENALTIES[penalty].groups is Groups.UNUSED:
        takers = [name for name, choice in PENALTIES.items() if choice.groups is not Groups.UNUSED]
        raise _without_effect("groups", "penalty", penalty, takers)
    for name in given:
        role, chosen = ("penalty", penalty) if name in _PARAMETERS else ("loss", loss)
        takers = [key for key, own in _defaults(role).items() if name in own]
        if chosen not in takers:
            raise _without_effect(name, role, chosen, takers)


def _without_effect(name: str, role: str, chosen: str | None, takers: list[str]) -> ValueError:
    where = f"on ${role} {chosen}" if chosen else f"without ${role}"
    return ValueError(phrase(f"${name} has no effect {where}; it goes with {', '.join(takers)}"))


def _losses_by_scores() -> dict[tuple[str, ...], list[str]]:
    from slep.losses import as_loss

    losses: dict[tuple[str, ...], list[str]] = {}
    for name in loss_names():
        losses.setdefault(tuple(as_loss(name).scores), []).append(name)
    return losses


def score_names() -> list[str]:
    return list(dict.fromkeys(name for scores in _losses_by_scores() for name in scores))


def score_help() -> str:
    parts: list[str] = []
    for (default, *others), losses in _losses_by_scores().items():
        scores = " or ".join(", ".join([f"{default} (default)", *others]).rsplit(", ", 1))
        parts.append(f"for the {' or '.join(losses)} loss {scores}" if parts else scores)
    return "; ".join(parts)


def association_models() -> tuple[str, ...]:
    from slep.genetics.association import MODELS

    return MODELS
