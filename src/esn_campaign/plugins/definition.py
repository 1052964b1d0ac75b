"""Which function or class a plug-in means, and the parameters that it takes."""

import ast
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from ..errors import Problem, SettingsError, suggestion
from ..files import File
from .source import syntax_tree


class Definition(NamedTuple):
    """The signature of a user's function, or of a class's `__init__`."""

    name: str
    place: str  # for messages: the file and the line
    positional: tuple[str, ...] = ()
    keyword_only: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    takes_any: bool = True  # it has **parameters, or only running it would tell what it takes
    returns: bool = True  # false for a function that never returns a value


def find_definition(source: File, name: str | None, method: str | None = None) -> Definition:
    """Find a function or class in a file, without running it.

    If no `name` is given, there must be one candidate. Public classes that have `method` are
    preferred, then public functions, then other public classes. For a readout, whose method is
    `fit`, the first two count equally.
    """
    body = syntax_tree(source).body
    nodes = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    public = {key: node for key, node in nodes.items() if not key.startswith("_")}
    classes = [key for key, node in public.items() if isinstance(node, ast.ClassDef)]
    functions = [key for key in public if key not in classes]
    fitting = [key for key in classes if method and _method(public[key], method)]
    candidates = [*fitting, *functions] if method == "fit" else fitting or functions
    candidates = candidates or classes
    if name is None and len(candidates) == 1:
        name = candidates[0]
    if name in nodes:
        return _from_node(nodes[name], f"{source.name}, line {nodes[name].lineno}")
    for statement in body:
        if name in _bound_names(statement):
            return Definition(name, f"{source.name}, line {statement.lineno}")
    if name:
        remedy = suggestion(name, nodes) if nodes else "Add it."
        message = f"has no function or class {name!r}. {remedy}"
    elif candidates:
        message = f"defines {', '.join(candidates)}. Choose one with `function` or `class`."
    else:
        message = "defines no function or class. Add one, or name one that it imports."
    raise SettingsError(Problem(("function",), f"{source.name} {message}"))


def definition_of(target: Callable[..., Any], name: str) -> Definition:
    """Return the signature of a function or class that is already in memory."""
    try:
        parameters = inspect.signature(target).parameters.values()
    except (TypeError, ValueError):
        return Definition(name, name)
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return Definition(
        name,
        name,
        positional=tuple(p.name for p in named if p.kind != p.KEYWORD_ONLY),
        keyword_only=tuple(p.name for p in named if p.kind == p.KEYWORD_ONLY),
        required=tuple(p.name for p in named if p.default is p.empty),
        takes_any=len(named) < len(parameters),
    )


def _from_node(node: ast.FunctionDef | ast.ClassDef, place: str) -> Definition:
    is_class = isinstance(node, ast.ClassDef)
    function = node if isinstance(node, ast.FunctionDef) else _method(node, "__init__")
    if function is None:
        return Definition(node.name, place)
    signature = function.args
    positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    if is_class:
        positional = positional[1:]  # self
    keywords = dict(zip((a.arg for a in signature.kwonlyargs), signature.kw_defaults, strict=True))
    required = positional[: len(positional) - len(signature.defaults)]
    required += [name for name, default in keywords.items() if default is None]
    return Definition(
        node.name,
        place,
        tuple(positional),
        tuple(keywords),
        tuple(required),
        takes_any=bool(signature.kwarg or signature.vararg),
        returns=is_class or any(isinstance(n, ast.Return) and n.value for n in ast.walk(function)),
    )


def _method(node: ast.FunctionDef | ast.ClassDef, name: str) -> ast.FunctionDef | None:
    return next((n for n in node.body if isinstance(n, ast.FunctionDef) and n.name == name), None)


def _bound_names(statement: ast.stmt) -> list[str]:
    """Return the names that an import or an assignment defines."""
    if isinstance(statement, ast.ImportFrom):
        return [alias.asname or alias.name for alias in statement.names]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return []
