"""Tasks that can take their input from a device's recording, in place of a random one."""

import hashlib
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from pydantic import Field

from ...errors import Problem, SettingsError
from ...files import File, Files, Reader
from ...numerics.arrays import Array, Float64
from ...reading.origin import Origin
from ..base import Sampled, Seeded
from ..replicate import Replicate
from ..split import Split
from .independence import dependence
from .played import InputFile

_WARMUP = 100
LEAST_DROPPED = 30  # at least this many first steps of a recording are not scored


class CanReadInput(Sampled, Seeded):
    """A task whose targets are made from its input alone."""

    input: InputFile | None = Field(
        None, description="Take the input from a file: {path, column}. The lengths then suit it."
    )

    needs_independence: ClassVar[bool] = False
    least_test: ClassVar[int] = 2

    @classmethod
    def parse(cls, data: Any) -> Self:
        if cls._is_off("input", given := data.get("input")):
            return super().parse(data)
        try:
            source = InputFile.parse({"path": given} if isinstance(given, str) else given)
        except SettingsError as error:
            raise SettingsError(*(each.under("input") for each in error.problems)) from None
        return super().parse({**data, "input": source})

    def conflicts(self) -> Iterator[Problem]:
        if not self.input:
            yield from self._too_few_rows("samples", "Raise `samples`")
        elif self.seed is not None:
            yield Problem(("seed",), "An input from a file is not drawn at random. Remove this.")

    def settled(self, files: Files) -> Self:
        if not self.input:
            return self
        steps = len(self.input.read(files).values)
        lengths = self._lengths_for(self._stated("samples", steps - self._stated("warmup", 0)))
        lengths["samples"] = max(steps - self._stated("warmup", lengths["warmup"]), 0)
        return self.model_copy(update={k: self._stated(k, value) for k, value in lengths.items()})

    def sources(self, read: Reader) -> list[File]:
        if not self.input:
            return []
        file = read(self.input.path)
        files = {self.input.path: file}
        if problems := list(self.settled(files)._problems_with_input(self.input, files)):
            raise SettingsError(*problems)
        return [file]

    def remarks(self, files: Files) -> list[str]:
        if not self.input:
            return []
        remarks = [*self.input.read(files).remarks, f"Used {self._describe_rows()}."]
        if found := dependence(self._steps(files)):
            effect = (
                f"A capacity may be too high by about {found.share:.2g} for each input recalled."
                if self.needs_independence
                else "Scores cannot be compared with those on a random input."
            )
            remarks.append(f"The inputs are not independent: {found.cause}. {effect}")
        return [f"{self.input.path}: {remark}" for remark in remarks]

    def scored(self, files: Files) -> Any:
        """Identify the scored data by the input's values, whatever its file is called."""
        if not self.input:
            return {key: value for key, value in super().scored(files).items() if key != "input"}
        digest = hashlib.sha256((self._steps(files) + 0.0).tobytes()).hexdigest()
        return super().scored(files) | {"input": digest}

    def origin(self, files: Files) -> Origin | None:
        if not self.input:
            return None
        played, steps = self.input.read(files), self.warmup + self.samples
        return Origin(
            self.input.path,
            self.input.layout(),
            played.rows[:steps],
            training=steps - self.split(files).test,
            inputs=(played.column,),
            missing=self.input.missing,
        )

    def has_fixed_data(self) -> bool:
        return self.input is not None

    def replicates_differ(self) -> bool:
        return not self.input and super().replicates_differ()

    def played_input(self, files: Files, split: Split) -> Float64:
        """Return the file's input up to the end of `split`.

        It is scaled so that the values before the test rows span [−1, 1].
        """
        unused = sum(self.split(files)) - sum(split)
        values = self._steps(files)[: self.warmup + self.samples - unused]
        low, high = values[: -split.test].min(), values[: -split.test].max()
        scaled: Float64 = 2 * (values - low) / ((high - low) or 1) - 1
        return scaled

    def uniform_or_played(self, replicate: Replicate, start: int) -> Array:
        """Return the file's input, or else uniform noise on [−1, 1]. Row 0 is at step `start`."""
        from ...numerics.twister import uniform32

        if self.input:
            return self.played_input(replicate.files, replicate.split)
        return uniform32(self._seed(replicate.data_seed), start + sum(replicate.split), -1, 1)

    def _lengths_for(self, steps: int) -> dict[str, Any]:
        """Return the default lengths, `warmup` among them, for an input of this many steps."""
        return {"warmup": min(_WARMUP, steps // 5)}

    def _lengths_with_delays(self, steps: int, name: str) -> dict[str, Any]:
        """Return the default lengths of a task whose longest delay is the setting `name`.

        The first rows, which that delay leaves unscored, count towards the warm-up.
        """
        longest = min(max(steps // 20, LEAST_DROPPED), type(self).model_fields[name].default)
        return {name: longest, "warmup": max(LEAST_DROPPED - self._stated(name, longest), 0)}

    def _stated(self, name: str, otherwise: Any) -> Any:
        """Return a setting if the campaign gave it, and `otherwise` if it did not."""
        return getattr(self, name) if name in self.model_fields_set else otherwise

    def _steps(self, files: Files) -> Float64:
        assert self.input
        return self.input.read(files).values[: self.warmup + self.samples]

    def _too_few_rows(self, key: str, remedy: str) -> Iterator[Problem]:
        remedy = f"{remedy} or {self._other_remedy()}."
        return self.split({}).shortfall(key, remedy, self.least_test)

    def _other_remedy(self) -> str:
        return "change `train_fraction`"

    def _problems_with_input(self, source: InputFile, files: Files) -> Iterator[Problem]:
        values = self._steps(files)
        has = f"{source.path} has {len(source.read(files).values)} inputs"
        if len(values) <= self.warmup:
            yield Problem(("warmup",), f"{has}, so none is left after the warm-up. Lower this.")
        elif len(values) < self.warmup + self.samples:
            remedy = "Lower this, or remove it to use them all."
            yield Problem(("samples",), f"{has}, and {self.warmup} warm up. {remedy}")
        elif problems := list(self._too_few_rows("input", f"{has}. Use more of them")):
            yield from problems
        elif (values[: -self.split(files).test] == values[0]).all():
            message = "This input is constant over the training rows. Choose another column."
            yield Problem(("input", "column"), message)
        elif self.needs_independence and (found := dependence(values)) and found.is_serious:
            yield Problem(
                ("input",),
                f"A capacity needs independent inputs, but in {source.path} {found.cause}. What "
                f"one input tells of another would count as memory. {found.remedy}",
            )

    def _describe_rows(self) -> str:
        if not self.input:
            return super()._describe_rows()
        train, _, test = self.split({})
        dropped = self.warmup + self.samples - train - test
        return f"{dropped} warm-up steps, {train} training and {test} test rows"

    def _describe_seed(self) -> str:
        return self.input.describe() if self.input else super()._describe_seed()
