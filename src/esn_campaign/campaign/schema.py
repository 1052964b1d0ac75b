"""A JSON Schema of campaign files, for editors."""

import re
from collections.abc import Iterable
from typing import Any

from ..activations import ACTIVATIONS
from ..settings import Family, Settings
from .sections import FAMILIES, groups_of
from .spec import DESCRIPTIONS, Expectation, Options, Range, SeedList, SeedRange, Tune

_BOUNDS = {"ge": "minimum", "le": "maximum", "gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_SUITE = {"enum": ["standard", "standard-1"]}
_PERCENTAGE = {"type": "string", "pattern": "%$"}


def json_schema() -> dict[str, Any]:
    sections = {name: {"$ref": f"#/$defs/{name}"} for name in FAMILIES}
    seeds = {"anyOf": [_schema_of(SeedList)["properties"]["seeds"], _schema_of(SeedRange)]}
    tune, expectation = _schema_of(Tune), _schema_of(Expectation)
    tune["properties"]["seeds"] |= seeds
    tune["properties"]["ranges"]["anyOf"][0]["additionalProperties"] = _schema_of(Range)
    expectation["properties"]["at"] = {"anyOf": [{"type": "object"}, {"enum": ["mean", "overall"]}]}
    named = {"type": "object", "additionalProperties": {"anyOf": [_SUITE, sections["task"]]}}
    tasks = [_SUITE, sections["task"], named]
    margins = {"anyOf": [{"type": "number", "exclusiveMinimum": 0}, _PERCENTAGE]}
    arm = {
        "type": ["object", "null"],
        "properties": sections,
        "patternProperties": {r"^(task|reservoir|readout)\.": {}},
        "additionalProperties": False,
    }
    properties = {
        **_schema_of(Options)["properties"],
        **sections,
        "seeds": seeds,
        "sweep": {"type": "object", "additionalProperties": {"type": "array", "minItems": 1}},
        "arms": {"type": "object", "additionalProperties": arm},
        "tasks": {"anyOf": [_SUITE, named, {"type": "array", "items": {"anyOf": tasks}}]},
        "margin": {"anyOf": [_PERCENTAGE, {"type": "object", "additionalProperties": margins}]},
        "tune": {"anyOf": [{"type": "boolean"}, tune]},
        "expect": {"type": "array", "items": expectation},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "esn-campaign",
        "type": "object",
        "properties": {k: properties[k] | {"description": d} for k, d in DESCRIPTIONS.items()},
        "patternProperties": {"^(x-|x_|_|\\.)": {}},
        "additionalProperties": False,
        "$defs": {family.name: _family(family) for family in (*FAMILIES.values(), ACTIVATIONS)},
    }


def _schema_of(settings: type[Settings]) -> dict[str, Any]:
    schema: dict[str, Any] = _with_standard_bounds(settings.model_json_schema())
    schema.pop("$defs", None)
    for name in settings.nested:
        schema["properties"][name] = {"$ref": f"#/$defs/{name}"}
    for name, group in groups_of(settings).items():
        short_forms = {"type": ["string", "integer", "boolean", "null"]}
        forms = [_schema_of(group) | {"required": []}, short_forms]
        schema["properties"][name]["anyOf"] = forms
    if "layers" in settings.model_fields:
        layer = {"$ref": "#/$defs/reservoir"}
        by_number = {"type": "object", "additionalProperties": layer}
        schema["properties"]["layers"] = {"anyOf": [{"type": "array", "items": layer}, by_number]}
    for name, field in settings.model_fields.items():
        if field.default is None and "anyOf" in (own := schema["properties"][name]):
            own["anyOf"].append({"enum": ["none", "auto"] if name == "strength" else ["none"]})
    return schema


def _with_standard_bounds(schema: Any) -> Any:
    """Rename bounds such as `ge` to JSON Schema's `minimum`. pydantic leaves its own names on a
    bound that follows a validator.
    """
    if isinstance(schema, dict):
        return {_BOUNDS.get(key, key): _with_standard_bounds(each) for key, each in schema.items()}
    return list(map(_with_standard_bounds, schema)) if isinstance(schema, list) else schema


def _family(family: Family[Any]) -> dict[str, Any]:
    members = []
    for kind, member in family.kinds.items():
        # An arm gives only the part of a section that it changes, so nothing is required.
        schema: dict[str, Any] = _schema_of(member) | {"required": []}
        aliases = [alias for alias, meant in family.aliases.items() if meant == kind]
        schema["properties"]["kind"] = _in_any_spelling([kind, *aliases])
        if member.model_config.get("extra") == "allow":
            # A plug-in takes any parameter, so a section that names none could hide any typo.
            schema["anyOf"] = [{"required": [name]} for name in ("kind", "file", "path")]
        members.append(schema)
    return {"anyOf": [_in_any_spelling([*family.kinds, *family.aliases]), *members]}


def _in_any_spelling(names: Iterable[str]) -> dict[str, Any]:
    """Return a schema for the names in any letter case, and with hyphens or spaces.

    An editor offers only the listed spellings.
    """
    listed = list(names)
    either_case = re.sub(
        "[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", "|".join(listed)
    )
    pattern = f"^({either_case.replace('_', '[-_ ]')})$"
    return {"anyOf": [{"enum": listed}, {"type": "string", "pattern": pattern}]}
