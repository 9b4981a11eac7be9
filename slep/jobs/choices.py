"""The penalties and losses that a job can name, and the settings that their parameters become."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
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
    """A class of slep.penalties, a line on when to use it, and its parameters with defaults.

    One that `fuses_outputs` is a sum, which has no class.
    """

    class_name: str
    summary: str
    groups: Groups = Groups.UNUSED
    defaults: Mapping[str, float] = field(default_factory=dict)
    fuses_outputs: bool = False


PENALTIES = {
    "l1": PenaltyChoice("L1", "the lasso, which chooses single features"),
    "adaptive": PenaltyChoice("AdaptiveL1", "the adaptive lasso, which shrinks large effects less"),
    "mcp": PenaltyChoice(
        "MCP", "leaves large effects unshrunk; not convex, so not certified", defaults={"gamma": 3}
    ),
    "scad": PenaltyChoice("SCAD", "like mcp, and closer to the lasso", defaults={"gamma": 3.7}),
    "group": PenaltyChoice("Group", "chooses whole groups", Groups.NEEDED_FOR_ONE_RESPONSE),
    "sparse-group": PenaltyChoice(
        "SparseGroup",
        "chooses groups, and features within them",
        Groups.NEEDED_FOR_ONE_RESPONSE,
        {"l1_ratio": 0.5},
    ),
    "latent-group": PenaltyChoice(
        "LatentGroup", "chooses whole groups that share features, such as gene sets", Groups.NEEDED
    ),
    "overlapping": PenaltyChoice(
        "Overlapping",
        "drops whole groups: a feature stays only if all its groups do",
        Groups.NEEDED,
        {"l1_ratio": 0},
    ),
    "tree": PenaltyChoice("Tree", "for groups that nest, or the blocks of an image", Groups.NEEDED),
    "fused": PenaltyChoice(
        "Fused",
        "gives neighbours similar effects: in a sequence, an image or a graph",
        defaults={"fusion": 1},
    ),
    "progression": PenaltyChoice(
        "",
        "for responses or tasks in time order, which share features and change little",
        defaults={"fusion": 1, "sharing": 1},
        fuses_outputs=True,
    ),
    "trace": PenaltyChoice("TraceNorm", "for several responses with few common factors"),
}
OF_GROUPS = [name for name, choice in PENALTIES.items() if choice.groups is not Groups.UNUSED]
# The settings that only some penalties use, and those that only losses with some attribute use.
_PENALTIES_WITH = {
    "groups": OF_GROUPS,
    "relax": ["l1", *OF_GROUPS],
    "mask": ["fused", "tree"],
    "graph": ["fused"],
}
_LOSSES_WITH = {"exposure": "has_exposure", "event": "is_survival", "strata": "is_survival"}
CONDITIONAL = [*_PENALTIES_WITH, *_LOSSES_WITH]
# The switch `relax` has a parameter too. It is listed beside the penalties under this name.
_RELAX = "$relax"
# The symbol and the help of each parameter above.
_PARAMETERS = {
    "l1_ratio": ("R", "the weight of the lasso term, from 0 to 1"),
    "fusion": ("F", "the weight of the differences between neighbours"),
    "gamma": ("G", "a larger value is closer to the lasso"),
    "sharing": ("S", "the weight of the group lasso"),
}
_KINDS: dict[object, Kind] = {int: Kind.INTEGER, bool: Kind.SWITCH, str: Kind.TEXT}


def loss_names() -> list[str]:
    """Least squares first."""
    from slep.losses import BY_NAME

    return sorted(BY_NAME, key=lambda name: not BY_NAME[name].is_least_squares)


def about_losses() -> dict[str, str]:
    from slep.losses import BY_NAME

    return {name: BY_NAME[name].summary for name in loss_names()}


def about_penalties() -> dict[str, str]:
    return {name: choice.summary for name, choice in PENALTIES.items()}


def parameters() -> list[Setting]:
    """One setting for each name that a penalty or a loss has as a parameter."""
    from slep.losses import BY_NAME

    about = {
        name: Setting(Section.MODEL, Kind.NUMBER, *words) for name, words in _PARAMETERS.items()
    }
    for loss in BY_NAME.values():
        for entry in fields(loss):
            kind = _KINDS.get(get_type_hints(loss)[entry.name], Kind.NUMBER)
            text = entry.metadata.get("help", entry.name).replace("$", "")
            choices = entry.metadata.get("choices", ())
            symbol = None if choices else entry.name[0].upper()
            about.setdefault(
                entry.name, Setting(Section.MODEL, kind, symbol, text, choices=choices)
            )
    settings, defaults = [], _defaults("penalty") | _defaults("loss")
    for name, setting in about.items():
        uses = (f"{key} ({spoken(own[name])})" for key, own in defaults.items() if name in own)
        settings.append(replace(setting, name=name, text=f"{setting.text}, for {', '.join(uses)}"))
    return settings


def _defaults(role: str) -> dict[str, Mapping[str, object]]:
    """The parameters of each penalty, or of each loss."""
    if role == "penalty":
        own = {name: choice.defaults for name, choice in PENALTIES.items()}
        return own | {_RELAX: {"gamma": 0}}
    from slep.losses import BY_NAME

    return {
        name: {entry.name: entry.default for entry in fields(loss)}
        for name, loss in BY_NAME.items()
    }


def are_gene_sets(groups: object) -> bool:
    return isinstance(groups, str) and groups.lower().endswith(".gmt")


def is_unset(value: object) -> bool:
    return value is None or value is False or (isinstance(value, tuple) and not value)


def _takers_of(name: str) -> tuple[str, list[str]]:
    """Whether penalties or losses take a setting, and which ones. There are none if all do."""
    from slep.losses import BY_NAME

    if name in _PENALTIES_WITH:
        return "penalty", _PENALTIES_WITH[name]
    if name in _LOSSES_WITH:
        return "loss", [key for key, loss in BY_NAME.items() if getattr(loss, _LOSSES_WITH[name])]
    role = "penalty" if name in _PARAMETERS else "loss"
    return role, [key for key, own in _defaults(role).items() if name in own]


def has_effect(name: str, values: Mapping[str, object]) -> bool:
    """Whether a setting is used, given the values of the others."""
    role, takers = _takers_of(name)
    return not takers or values[role] in takers or (_RELAX in takers and bool(values.get("relax")))


def needs_groups(values: Mapping[str, object]) -> bool:
    """As far as the settings tell. With several responses or classes, each feature is a group."""
    from slep.losses import BY_NAME

    use, response = PENALTIES[str(values["penalty"])].groups, values.get("response")
    loss = BY_NAME.get(str(values.get("loss")))
    if loss and loss.joins_columns:  # the columns of y are classes, or a time and a status
        has_several = loss.has_classes
    else:
        has_several = isinstance(response, tuple) and len(response) > 1
    if use is Groups.NEEDED_FOR_ONE_RESPONSE:
        return not (has_several or values.get("tasks"))
    return use is Groups.NEEDED and not values.get("mask")


def check_use(given: Sequence[str], values: Mapping[str, object]) -> None:
    """Refuse any of the `given` settings that would have no effect."""
    for name in given:
        if not has_effect(name, values):
            role, takers = _takers_of(name)
            where = f"on ${role} {values[role]}" if values[role] else f"without ${role}"
            fault = f"${name} has no effect {where}; it goes with {', '.join(takers)}"
            raise ValueError(phrase(fault))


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
