"""YAML as plain dicts and lists of `Text`, each of which knows where it was written.

Scalars stay text, to be typed by the setting that receives them: YAML's own rules would read
`1e-4` as a string, `010` as 8 and `no` as false. A key with nothing after it holds an empty
mapping, which an arm or an optional section accepts and a single setting refuses.
"""

import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import yaml

from ..errors import InputError, quoted
from . import limits

_NULLS = {"", "~", "null"}
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Text(str):
    """A string with its `origin`: the file and line, or the option, where it was written."""

    origin: str

    def __new__(cls, value: str, origin: str = "") -> Self:
        text = super().__new__(cls, value)
        text.origin = origin
        return text


class Blank(dict[str, Any]):
    """The value of a key that has nothing after it. A written `{}` is a plain dict."""


class _Node(NamedTuple):
    value: Any
    event: Any
    size: int = 1  # with aliases written out
    depth: int = 0


def plain(tree: Any) -> Any:
    """Return a copy of the tree with ordinary strings and dicts."""
    if isinstance(tree, dict):
        return {str(key): plain(value) for key, value in tree.items()}
    if isinstance(tree, list):
        return [plain(item) for item in tree]
    return str(tree) if isinstance(tree, Text) else tree


def parse(text: str, name: str, errors: list[str], lines: bool = True) -> Any:
    """Parse YAML.

    Errors that leave the rest readable are added to `errors`, and others raise `InputError`. If
    `lines` is false, messages give no line numbers.
    """
    # Text copied from a web page is often indented with no-break spaces.
    builder = _Builder(text.replace("\u00a0", " "), name, errors, lines)
    try:
        return builder.document()
    except yaml.YAMLError as error:
        raise InputError(*errors, builder.explain(error)) from None


class _Builder:
    """Builds the tree from the events of PyYAML's parser."""

    def __init__(self, text: str, name: str, errors: list[str], lines: bool) -> None:
        self._text, self._name, self._errors, self._lines = text, name, errors, lines
        self._events = yaml.parse(text, Loader=_LOADER)
        self._anchors: dict[str, _Node] = {}

    def document(self) -> Any:
        roots = [
            self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)
        ]
        roots = [root for root in roots if root.value is not None]
        if len(roots) > 1:
            raise self._fatal(roots[1].event, "A second document starts here. Remove the `---`.")
        return roots[0].value if roots else None

    def explain(self, error: yaml.YAMLError) -> str:
        marks = [getattr(error, name, None) for name in ("context_mark", "problem_mark")]
        numbers = [mark.line for mark in marks if mark]
        if not numbers:
            return f"{self._name}: This has characters that YAML does not allow. Save it as UTF-8."
        lines = self._text.splitlines()
        if "\t" in "".join(lines[numbers[-1] : numbers[-1] + 1]):
            return f"{self._origin(numbers[-1])}: YAML does not allow a tab here. Use spaces."
        start = f" (in what starts on line {numbers[0] + 1})" if numbers[0] < numbers[-1] else ""
        cause = getattr(error, "problem", "")
        return (
            f"{self._origin(numbers[-1])}: This is not YAML: {cause}{start}. "
            "Check the indentation and the brackets, and put text with `:` or `#` in quotes."
        )

    def _origin(self, line: int) -> str:
        return f"{self._name}, line {line + 1}" if self._lines else self._name

    def _fatal(self, event: Any, message: str) -> InputError:
        return InputError(*self._errors, f"{self._origin(event.start_mark.line)}: {message}")

    def _complain(self, event: Any, message: str) -> None:
        self._errors.append(f"{self._origin(event.start_mark.line)}: {message}")

    def _node(self, event: Any, level: int) -> _Node:
        too_deep = f"This is nested more than {limits.NESTING} deep. Flatten it."
        if level > limits.NESTING:
            raise self._fatal(event, too_deep)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                message = f"*{event.anchor} has no finished anchor above it. Add &{event.anchor}."
                raise self._fatal(event, message)
            node = self._anchors[event.anchor]._replace(event=event)
        elif isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value.lower() in _NULLS
            node = _Node(None if is_null else self._text_of(event), event)
        else:
            node = self._collection(event, level)
        if level + node.depth > limits.NESTING:
            raise self._fatal(event, too_deep)
        if getattr(event, "tag", None) and not event.tag.endswith((":str", ":int", ":float")):
            self._complain(event, f"The tag {quoted(event.tag)} is not supported. Remove it.")
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _text_of(self, event: Any) -> Text:
        return Text(event.value, self._origin(event.start_mark.line))

    def _collection(self, start: Any, level: int) -> _Node:
        children, size = [], 1
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, level + 1))
            size += children[-1].size
            if size > limits.EXPANDED_VALUES:
                message = (
                    f"This expands to over {limits.EXPANDED_VALUES:,} values. Use fewer aliases."
                )
                raise self._fatal(event, message)
        is_list = isinstance(start, yaml.SequenceStartEvent)
        if start.flow_style:
            children = self._report_decimal_commas(children, is_list)
        value = [child.value for child in children] if is_list else self._mapping(children)
        return _Node(value, start, size, 1 + max((child.depth for child in children), default=0))

    def _mapping(self, children: list[_Node]) -> dict[Text, Any]:
        own: dict[Text, Any] = {}
        inherited: dict[Text, Any] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            name = (
                self._text_of(key.event) if isinstance(key.event, yaml.ScalarEvent) else key.value
            )
            if not isinstance(name, Text):
                self._complain(key.event, "A key must be a name. Check the brackets.")
            elif name == "<<":
                for source in value.value if isinstance(value.value, list) else [value.value]:
                    if not isinstance(source, dict):
                        raise self._fatal(key.event, "`<<` merges mappings. Give it one, as *name.")
                    inherited |= {k: v for k, v in source.items() if k not in inherited}
            elif name in own:
                self._complain(key.event, f"The key {quoted(str(name))} is repeated. Keep one.")
            elif value.value is not None or getattr(value.event, "value", None) != "":
                own[name] = value.value
            elif not key.event.style and (joined := re.fullmatch(r"(.+?)\s*[:=]\s*(.+)", name)):
                remedy = f"Write `{joined[1]}: {joined[2]}`, with a colon and a space."
                self._complain(key.event, f"{quoted(str(name))} reads as a name alone. {remedy}")
            else:
                own[name] = Blank()
        return {k: v for k, v in inherited.items() if k not in own} | own

    def _report_decimal_commas(self, children: list[_Node], is_list: bool) -> list[_Node]:
        """Report decimal commas, as in `[0,9, 0,95]` and `{a: 0,9}`.

        Each is then read as one number, so that it causes no further errors.
        """
        joined = list(_numbers_joined_by_commas(children))
        if not is_list:
            joined = [at for at in joined if at % 2 and children[at + 2].value is None]
        elif joined and len(joined) == len(children) - 1:
            # [1,2,3] and [-1,0,1] are only lists without spaces.
            joined = joined[::2] if _reads_as_fractions(children) else []
        joined = [at for at in joined if children[at + 1].value.isdigit()]  # a fraction has no sign
        for at in reversed(joined):
            whole, fraction = children[at].value, children[at + 1].value
            meant = [f"{whole}.{fraction}"]
            if len(fraction) == 3 and whole.strip("+-0"):
                # The comma may group thousands.
                meant = [whole + fraction] if fraction == "000" else [whole + fraction, *meant]
            self._complain(
                children[at].event,
                f"{whole},{fraction} reads as two values. For one number write "
                f"{' or '.join(meant)}; for two, put a space after the comma.",
            )
            mended = children[at]._replace(value=Text(meant[0], whole.origin))
            children[at : at + (2 if is_list else 3)] = [mended]
        return children


def _reads_as_fractions(children: list[_Node]) -> bool:
    """Whether a list without spaces, such as [0,9,0,95], pairs up into numbers like 0.9."""
    wholes, fractions = ([each.value for each in children[start::2]] for start in (0, 1))
    numbers = [float(each.value) for each in children]
    in_order = sorted(set(numbers)) in (numbers, numbers[::-1])
    return len(wholes) == len(fractions) and "0" in wholes[1:] and not in_order


def _numbers_joined_by_commas(children: list[_Node]) -> Iterator[int]:
    """Yield the position of each whole number that only a comma separates from the next."""
    for at, (left, right) in enumerate(itertools.pairwise(children)):
        digits = all(
            isinstance(n.value, Text) and re.fullmatch(r"[+-]?[0-9]+", n.value)
            for n in (left, right)
        )
        if digits and right.event.start_mark.index == left.event.end_mark.index + 1:
            yield at
