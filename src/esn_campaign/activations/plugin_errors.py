"""Turn numba's error about a plug-in into one message that names the user's line."""

import dis
import re
import types
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..plugins.loading import Code


def explain_failure(error: Exception, code: Code, functions: Sequence[types.FunctionType]) -> str:
    """Return the message for `error`. `functions` are the user's that were being compiled."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error)) or type(error).__name__
    lines_named = (code.place(*place) for place in _places(text, functions))
    place = next(lines_named, code.definition.place)
    if "xor(" in text:
        return f"{place}: `^` is no power in Python. Write `**`."
    lines = [line.strip() for line in text.splitlines()]
    causes = [line for line in lines if line and not line.startswith("Failed in")]
    cause = next((line for line in reversed(causes) if _is_cause(line)), causes[0])
    return (
        f"{place}: This cannot be compiled: {cause.rstrip('.:')}. "
        "An activation takes and returns one number, using arithmetic, `math` or NumPy."
    )


def _is_cause(line: str) -> bool:
    openings = ("NameError", "Untyped global", "Unknown attribute", "Cannot unify", "Use of unsupp")
    return line.startswith(openings)


def _places(text: str, functions: Sequence[types.FunctionType]) -> Iterator[tuple[str, int | None]]:
    paths = {Path(f.__code__.co_filename).name: f.__code__.co_filename for f in functions}
    for path, line in re.findall(r'File "([^"]+)", line (\d+)', text):
        if Path(path).name in paths:
            yield paths[Path(path).name], int(line)
    if unknown := re.search(r"(?:name|no attribute) '(\w+)'", text):  # these come without a line
        for function in functions:
            for instruction in dis.get_instructions(function):
                if instruction.argval == unknown[1] and instruction.positions:
                    yield function.__code__.co_filename, instruction.positions.lineno
