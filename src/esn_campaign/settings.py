"""The base classes of all settings. They convert text to typed values, and explain errors."""

import functools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Annotated, Any, ClassVar, Generic, Self, TypeAlias, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from .errors import Problem, SettingsError, quoted, suggestion


def _whole(value: Any) -> Any:
    """Read `1e4`, `010` and `0xFF` as whole numbers.

    Anything else is left for pydantic to refuse.
    """
    if isinstance(value, str):
        if re.fullmatch(r"[1-9]\d{0,2}\.000", value):
            raise ValueError(f"{value} could be {value[:-4]} or {value[:-4]}000. Write one of them")
        with suppress(InvalidOperation, ValueError):
            if value.lower().startswith("0x"):
                return int(value, 16)
            number = Decimal(value)
            if number.adjusted() < 30 and number == number.to_integral_value():
                return int(number)
    return value


def fold(name: Any) -> Any:
    """Return a name in lower case, with underscores in place of hyphens and spaces."""
    return re.sub(r"[-\s]+", "_", name.strip().lower()) if isinstance(name, str) else name


Whole: TypeAlias = Annotated[int, BeforeValidator(_whole)]
Seed: TypeAlias = Annotated[Whole, Field(ge=0, lt=2**64)]
FOLDED = BeforeValidator(fold)

NO_VALUE = "This has no value. Give one, or remove it."
_NO_SUCH_SETTING = "There is no such setting."
# ReservoirPy's names for our settings, which an error message translates.
_RESERVOIRPY_NAMES = {
    "sr": "spectral_radius",
    "lr": "leak_rate",
    "rc_connectivity": "connectivity",
    "ridge": "strength",
    "noise_rc": "noise_after",
    "noise_in": "training_noise",
    "delay": "delays",
    "order": "degree",
    "strides": "stride",
    "win": "input_weights",
    "w": "path",
}
# Our message for each type of error that pydantic reports.
_REMEDIES = {
    "missing": "This setting is required; add it.",
    "greater_than": "{value} is too small. Use a value above {gt}.",
    "greater_than_equal": "{value} is too small. Use {ge} or more.",
    "less_than": "{value} is too large. Use a value below {lt}.",
    "less_than_equal": "{value} is too large. Use {le} or less.",
    "finite_number": "{value} is not a finite number. Write one such as 0.5.",
    "float": "{value} is not a number. Write one such as 0.5 or 1e-4, with a decimal point.",
    "int": "{value} is not a whole number. Write one such as 300 or 1e4.",
    "bool": "{value} is neither true nor false. Write one of the two.",
    "string": "{value} is not text. Put it in quotes.",
    "list": "{value} is not a list. Write it as [first, second].",
    "dict": "{value} is not a group of settings. Write it as {{name: value}}.",
    "model": "{value} is not a group of settings. Write it as {{name: value}}.",
}


class Settings(BaseModel):
    """A frozen group of settings. Make one with `parse`, which also checks `conflicts`."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        validate_default=True,  # or a default 1 and a typed 1.0 would give different cell keys
        defer_build=True,  # a validator is built only for the kinds that a campaign uses
    )

    nested: ClassVar[Mapping[str, "Family[Any]"]] = {}
    """The settings that have a `kind` of their own, such as a reservoir's `activation`."""

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Validate `data`. Raises one `SettingsError` that lists every problem."""
        problems: list[Problem] = []
        if isinstance(data, Mapping):
            data = {key: value for key, value in data.items() if not cls._is_off(key, value)}
            for key in cls.nested.keys() & data.keys():
                try:
                    data[key] = cls.nested[key].parse(data.pop(key))
                except SettingsError as error:
                    problems += [problem.under(key) for problem in error.problems]
        try:
            settings = cls.model_validate(data)
        except ValidationError as error:
            raise SettingsError(*problems, *map(cls._explain, error.errors())) from None
        if problems := [*problems, *settings.conflicts()]:
            raise SettingsError(*problems)
        return settings

    @classmethod
    def _is_off(cls, key: str, value: Any) -> bool:
        """Whether an optional setting is switched off.

        `null` always switches it off. So does `none`, unless the setting takes a name.
        """
        field = cls.model_fields.get(key)
        types = get_args(field.annotation) if field and field.default is None else ()
        if type(None) not in types:
            return False
        takes_names = any(each is str or str in get_args(each)[:1] for each in types)
        return value is None or (fold(value) == "none" and not takes_names)

    def conflicts(self) -> Iterator[Problem]:
        """Yield the problems between settings that are each valid on their own."""
        return iter(())

    @classmethod
    def hint_for(cls, name: str) -> str:
        """Return advice for a user who gave a setting that this group does not have."""
        if (ours := _RESERVOIRPY_NAMES.get(name)) in cls.model_fields:
            return f"ReservoirPy's `{name}` is `{ours}` here."
        return suggestion(name, cls.model_fields)

    @classmethod
    def _explain(cls, error: ErrorDetails) -> Problem:
        """Turn one of pydantic's errors into a message that says what to do."""
        path, kind, value = error["loc"], error["type"], error["input"]
        context = error.get("ctx", {})
        remedy = _REMEDIES.get(kind) or _REMEDIES.get(kind.split("_")[0])
        if kind == "extra_forbidden":
            message = f"{_NO_SUCH_SETTING} {cls.hint_for(str(path[-1]))}"
        elif value is None or (value == {} and kind not in ("missing", "too_short")):
            message = NO_VALUE
        elif kind == "literal_error":
            choices = re.findall(r"'([^']*)'|(\d+)", context["expected"])
            message = f"{quoted(value)} is unknown. {suggestion(str(value), map(''.join, choices))}"
        elif isinstance(value, list) and kind in ("float_type", "int_type"):
            message = "One value is needed here, not a list. To try several, put it under `sweep`."
        elif remedy:
            message = remedy.format(value=quoted(value), **context)
        else:
            message = error["msg"].removeprefix("Value error, ").rstrip(".") + "."
        return Problem(path, message)


class Component(Settings):
    """A task, reservoir, readout or activation: its settings, its equation and its behaviour."""

    kind: str

    alternatives: ClassVar[Mapping[str, str]] = {}
    """Pairs of settings that say the same thing, so that overriding one drops the other."""

    def describe(self) -> str:
        """Return a phrase for the methods paragraph."""
        raise NotImplementedError


_Member = TypeVar("_Member", bound=Component)


@dataclass(frozen=True)
class Family(Generic[_Member]):
    """All kinds of one component, such as all reservoirs, and the names that select them."""

    name: str
    members: tuple[type[_Member], ...]
    default: str | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    refusals: Mapping[str, str] = field(default_factory=dict)  # why a likely name is not a kind

    @functools.cached_property
    def kinds(self) -> dict[str, type[_Member]]:
        return {member.model_fields["kind"].default: member for member in self.members}

    def canonical(self, kind: Any) -> str:
        """Return the kind's own name for an alias or another spelling of it."""
        name = fold(str(kind))
        return self.aliases.get(name, name)

    def member(self, kind: Any) -> type[_Member]:
        """Return the class of a kind. Raises `SettingsError` if there is no such kind."""
        name = self.canonical(kind)
        if name in self.kinds:
            return self.kinds[name]
        if name in self.refusals:
            message = self.refusals[name]
        elif kind is None:
            message = f"Say which {self.name} to use. {suggestion('', self.kinds)}"
        else:
            message = f"There is no {self.name} {quoted(kind)}. {suggestion(name, self.kinds)}"
        raise SettingsError(Problem(("kind",), message))

    def parse(self, data: Any) -> _Member:
        """Make a component from a mapping, or from a bare name, which means `{kind: name}`."""
        if isinstance(data, self.members):
            return data
        given = dict(data) if isinstance(data, Mapping) else {"kind": data}
        if "kind" in given and not given["kind"]:
            raise SettingsError(Problem(("kind",) if isinstance(data, Mapping) else (), NO_VALUE))
        kind = given.pop("kind", self.default)
        member = self.member(kind)
        try:
            return member.parse(given)
        except SettingsError as error:
            raise SettingsError(
                *(self._with_hint_of_kind(p, member) for p in error.problems)
            ) from None

    def _with_hint_of_kind(self, problem: Problem, member: type[_Member]) -> Problem:
        """If an unknown setting belongs to another kind, say which kind that is."""
        if len(problem.path) != 1 or not problem.message.startswith(_NO_SUCH_SETTING):
            return problem
        owners = [
            kind for kind, other in self.kinds.items() if problem.path[0] in other.model_fields
        ]
        if not owners or "ReservoirPy" in problem.message:
            return problem
        own = member.model_fields["kind"].default
        default = ", which is the default," if own == self.default else ""
        return Problem(
            problem.path,
            f"The {self.name} `{own}`{default} has no such setting. Remove it, or set `kind` to "
            f"{' or '.join(owners)}.",
        )
