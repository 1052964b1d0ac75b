"""The record of a campaign: all that tables, figures and `check` need. Its format is versioned."""

import json
from collections.abc import Iterator
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from ..campaign.plan import EVERY_METRIC
from ..errors import InputError, dotted
from ..runner.result import OK
from ..runner.trials import Part, Tuning
from .migrations import FORMAT, migrate

_Scalar = int | float | str


class CellRecord(Part):
    seed: int
    status: str
    values: dict[str, _Scalar | None]
    opened: dict[str, str] | None = None  # digests of the further files that its plug-ins read
    blocks: dict[str, list[float]] | None = None  # on fixed data: each metric's block effects
    tuning: Tuning | None = None  # if each seed has its own search
    # How far another BLAS library could move the scores. Only a computed cell knows.
    tolerance: float = Field(0.0, exclude=True)

    @property
    def ok(self) -> bool:
        return self.status == OK


class VariantRecord(Part):
    arm: str
    point: dict[str, _Scalar]
    rows: list[int]
    settings: dict[str, Any]  # before tuning; under `tune`, how it was tuned
    stated: list[str] | None = None  # the paths that the campaign gave; unknown in format 1
    carried: frozenset[str] = Field(frozenset(), exclude=True)  # as in `Variant`
    digests: dict[str, str]
    scored: str = ""  # equal for variants that are scored on the same targets
    tuning: Tuning | None  # if one search serves all seeds
    cells: list[CellRecord]
    traces: dict[str, Any]  # of the first seed

    @property
    def tunings(self) -> dict[int | None, Tuning]:
        """By seed, or under None if one search serves all seeds."""
        if self.tuning:
            return {None: self.tuning}
        return {cell.seed: cell.tuning for cell in self.cells if cell.tuning}

    @property
    def first_tuning(self) -> Tuning | None:
        return next(iter(self.tunings.values()), None)

    @property
    def identity(self) -> str:
        """Equal for variants that must give equal results, whatever their arms are called."""
        return json.dumps([self.settings, self.digests], sort_keys=True)


class SuiteRecord(Part):
    axis: str  # the swept path whose values name the tasks
    name: str | None = None  # of the bundled suite that is among them
    metrics: list[str]  # each row's main one


class Record(Part):
    format: int = FORMAT
    campaign: str  # the campaign file, from the results folder
    title: str
    arms: list[str]
    baseline: str
    seeds: list[int]
    sweep: dict[str, str]  # each path with its short label
    rows: list[dict[str, _Scalar]]
    metrics: list[str]
    margin: dict[str, float]
    relative_margin: dict[str, float] = Field(default_factory=dict)  # as shares
    suite: SuiteRecord | None = None
    varied: list[str]  # what differs between replicates
    remarks: list[str]
    methods: str
    figures: list[str] = Field(default_factory=list)
    seals: dict[str, str] = Field(default_factory=dict)  # of the text files written with it
    variants: list[VariantRecord]

    @model_validator(mode="after")
    def _hangs_together(self) -> Self:
        places = sorted((row, v.arm) for v in self.variants for row in v.rows)
        if places != sorted((row, arm) for row in range(len(self.rows)) for arm in self.arms):
            raise ValueError("its variants do not cover its rows and arms once each")
        if self.baseline not in self.arms:
            raise ValueError("its baseline is not one of its arms")
        if self.suite and (
            len(self.suite.metrics) != len(self.rows)
            or not all(self.suite.axis in row for row in self.rows)
        ):
            raise ValueError("its suite does not name a task and a metric for each row")
        return self

    def margin_at(self, name: str, baseline: float) -> float | None:
        """In the metric's own units, where the baseline has this mean."""
        share = self.relative_margin.get(name, self.relative_margin.get(EVERY_METRIC))
        return self.margin.get(name, share * abs(baseline) if share else None)

    def cells(self) -> Iterator[tuple[VariantRecord, CellRecord]]:
        return ((variant, cell) for variant in self.variants for cell in variant.cells)

    def value_names(self) -> list[str]:
        """Of every value that some cell has: the tables' metrics first."""
        names = {name: None for _, cell in self.cells() for name in cell.values}
        return list(dict.fromkeys([*self.metrics, *names]))

    def content(self) -> dict[str, Any]:
        """Return the record as plain values, as its file holds it. `json_text` writes them."""
        content = self.model_dump(mode="json")
        for optional in ("relative_margin", "suite"):
            if not content[optional]:
                del content[optional]
        for cell in (cell for variant in content["variants"] for cell in variant["cells"]):
            for optional in ("opened", "blocks", "tuning"):
                if cell[optional] is None:
                    del cell[optional]
        return content

    @classmethod
    def from_json(cls, data: bytes, name: str) -> Self:
        remedy = "Restore it from version control, or replace it with `run --accept`."
        try:
            content = json.loads(data)
            if isinstance(version := content["format"], int) and version > FORMAT:
                raise InputError(
                    f"{name}: Its format, {version}, is from a later release. Upgrade esn-campaign."
                )
            migrate(content)
            return cls.model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{dotted(first['loc'])} {first['msg']}".strip()
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            cause = f"it is not a record in JSON: {error}"
        raise DamagedRecordError(f"{name}: The record is damaged ({cause}). {remedy}")


class DamagedRecordError(InputError):
    pass


def json_text(content: dict[str, Any]) -> str:
    return _lines(content, 0) + "\n"


def _lines(data: Any, depth: int) -> str:
    """JSON with one cell, trial or curve a line, so that a diff shows just what changed."""
    is_mapping = isinstance(data, dict)
    if is_mapping and (depth == 0 or data.keys() & {"cells", "trials"}):
        items = [f"{json.dumps(key)}: {_lines(value, depth + 1)}" for key, value in data.items()]
    elif isinstance(data, list) and data and isinstance(data[0], dict):
        items = [_lines(item, depth + 1) for item in data]
    else:
        return json.dumps(data, ensure_ascii=False)
    opening, closing = "{}" if is_mapping else "[]"
    inner = "\n" + " " * (depth + 1)
    return f"{opening}{inner}{f',{inner}'.join(items)}\n{' ' * depth}{closing}"
