"""JSON Schema, for assertions, declared responses and tools alike. Run it through `bounded`."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import Any, Literal

import jsonschema
import referencing
import referencing.exceptions
import referencing.jsonschema
from jsonschema import Draft7Validator, Draft202012Validator, ValidationError

from promptvet.errors import InputError
from promptvet.trials.assertion_types import UnsupportedError, hint
from promptvet.trials.assertions import json_text
from promptvet.trials.assertions.patterns import schema_matches
from promptvet.trials.assertions.schema_formats import FORMATS, has_format

# "ajv" takes what promptfoo takes. "written" takes any draft, and like "ajv" refuses a keyword
# that would check nothing. "declared" is for a schema that a provider is sent.
Rules = Literal["ajv", "written", "declared"]

_ONE = (
    "additionalItems additionalProperties contains else if items not propertyNames then "
    "unevaluatedItems unevaluatedProperties allOf anyOf oneOf prefixItems"
).split()
_BY_NAME = "$defs definitions dependencies dependentSchemas patternProperties properties".split()
_LATER = {*Draft202012Validator.VALIDATORS, "minContains", "maxContains"} - {
    *Draft7Validator.VALIDATORS
}
_INERT = (
    "$schema $id $comment $defs definitions title description default examples deprecated readOnly "
    "writeOnly contentMediaType contentEncoding contentSchema then else nullable propertyOrdering "
    "property_ordering"
).split()
_INERT_ELSEWHERE = "id $anchor $dynamicAnchor example discriminator externalDocs".split()
_ONLY_IN_AJV = "formatMinimum formatMaximum formatExclusiveMinimum formatExclusiveMaximum".split()


def fault(schema: str, rules: Rules, text: str) -> str | None:
    """Why the JSON `text` does not fit; None if it does."""
    return _fault(_validator(schema, rules), [json_text.parse(text)])


def fault_in_held(schema: str, rules: Rules, text: str) -> str | None:
    """Why no JSON within `text` fits the schema, which may be empty; None if some does."""
    validator = _validator(schema or "{}", rules)
    if rules == "ajv":
        return _fault(validator, json_text.held_by_promptfoo(text))
    return _fault(validator, json_text.held(text, citations=bool(schema)))


def vet(schema: str, rules: Rules) -> None:
    """Raises InputError for a schema that cannot be used."""
    _validator(schema, rules)


def _fault(validator: Any, candidates: Iterable[object]) -> str | None:
    found = "the reply holds no JSON object"
    try:
        for data in candidates:
            if (error := next(validator.iter_errors(data), None)) is None:
                return None
            error = jsonschema.exceptions.best_match([error])
            message = error.message
            if len(message) > 300:
                message = f"{message[:100]} ... {message[-190:]}"
            found = f"at {error.json_path}: {message}"
    except RecursionError:
        raise InputError("a `$ref` leads back to itself, or the JSON is too deep") from None
    return found


@lru_cache(maxsize=64)
def _validator(text: str, rules: Rules) -> Any:
    if (schema := json_text.parse(text)) is json_text.NOT_JSON:
        schema = json_text.parse_yaml(text)
    if not isinstance(schema, dict):
        raise InputError("its value must be a JSON Schema")
    try:
        parts = list({id(part): part for part in _parts(schema)}.values())
        draft = _draft(schema, parts, rules)
        for part in parts:
            if rules == "declared":
                _from_providers(part)
            else:
                _screen(part, draft, rules)
        draft.check_schema(schema, format_checker=None)
        dialect = referencing.jsonschema.specification_with(draft.META_SCHEMA["$schema"])
        for part in parts:
            _adapt(part, rules)
        # An empty registry, or a remote `$ref` would be fetched.
        registry: referencing.Registry[Any] = referencing.Registry()
        root = dialect.create_resource(schema)
        _resolve(schema, registry.resolver_with_root(root), dialect)
    except jsonschema.SchemaError as error:
        raise InputError(f"the schema is not valid at {error.json_path}: {error.message}") from None
    except RecursionError:
        raise InputError("the schema is nested too deeply") from None
    strict = rules == "ajv"
    keywords = {
        "format": _format,
        "pattern": partial(_pattern, strict),
        "patternProperties": partial(_pattern_properties, strict),
        "additionalProperties": partial(_additional_properties, strict),
    }
    return jsonschema.validators.extend(draft, keywords)(schema, registry=registry)  # type: ignore[no-untyped-call]


def _children(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for key, value in schema.items():
        if key in _BY_NAME and isinstance(value, dict):
            yield from (child for child in value.values() if isinstance(child, dict))
        elif key in _ONE:
            listed = value if isinstance(value, list) else [value]
            yield from (child for child in listed if isinstance(child, dict))


def _parts(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield schema
    for child in _children(schema):
        yield from _parts(child)


def _draft(schema: dict[str, Any], parts: list[dict[str, Any]], rules: Rules) -> Any:
    is_later = rules != "ajv" and any(part.keys() & _LATER for part in parts)
    draft: Any = Draft202012Validator if is_later else Draft7Validator
    if isinstance(named := schema.get("$schema"), str):
        draft = jsonschema.validators.validator_for(schema, draft)
        if rules == "ajv" and not named.startswith(
            ("http://json-schema.org/draft-07/schema", "http://json-schema.org/schema")
        ):
            raise InputError(f"promptfoo reads only draft-07 schemas, and not {named}")
    return draft


def _from_providers(part: dict[str, Any]) -> None:
    """Gemini writes types in capitals, and its `nullable` holds for an `enum` too."""
    if isinstance(part.get("type"), str):
        part["type"] = part["type"].lower()
    if part.get("nullable") is True and isinstance(part.get("enum"), list):
        part["enum"] = [*(item for item in part["enum"] if item is not None), None]


def _screen(part: dict[str, Any], draft: Any, rules: Rules) -> None:
    known = {*draft.VALIDATORS, *_INERT}
    if rules != "ajv":
        known |= {*_INERT_ELSEWHERE, *(key for key in part if key.startswith("x-"))}
        known |= {"exclusiveMinimum", "exclusiveMaximum", "required", "minContains", "maxContains"}
    for key in part:
        if key in _ONLY_IN_AJV:
            raise UnsupportedError(f"the schema keyword `{key}` is not supported")
        if key not in known:
            raise InputError(f"the schema has the unknown keyword `{key}`{hint(key, known)}")
    if isinstance(name := part.get("format"), str) and name not in FORMATS:
        raise UnsupportedError(f"the schema has the unknown format `{name}`{hint(name, FORMATS)}")
    idle = {
        "if": not part.keys() & {"then", "else"},
        "then": "if" not in part,
        "else": "if" not in part,
        "additionalItems": not isinstance(part.get("items"), list),
        "nullable": "type" not in part,
    }
    if part.get("enum") == []:
        raise InputError("the schema has an empty `enum`, which nothing fits")
    for key in idle:
        if rules == "ajv" and key in part and idle[key]:
            raise InputError(f"the schema's `{key}` does nothing where it stands")


def _adapt(part: dict[str, Any], rules: Rules) -> None:
    """Rewrite what Ajv reads and `jsonschema` would pass over."""
    # On meeting it again, `jsonschema` would go back to its own keywords.
    part.pop("$schema", None)
    if part.get("nullable") is True and (types := part.get("type")):
        part["type"] = [*([types] if isinstance(types, str) else types), "null"]
    if "$ref" in part and len(part) > 1:
        part["allOf"] = [*part.get("allOf", ()), {"$ref": part.pop("$ref")}]
    for pattern in filter(None, (part.get("pattern"), *part.get("patternProperties", ()))):
        schema_matches(pattern, "", rules == "ajv")


def _resolve(part: dict[str, Any], resolver: Any, dialect: Any) -> None:
    resolver = resolver.in_subresource(dialect.create_resource(part))
    if isinstance(reference := part.get("$ref"), str):
        try:
            target = resolver.lookup(reference).contents
        except (referencing.exceptions.Unresolvable, ValueError, TypeError):
            raise InputError(
                f"the `$ref` {reference} is not within the schema, and nothing is fetched"
            ) from None
        if not isinstance(target, dict | bool):
            raise InputError(f"the `$ref` {reference} points to something that is no schema")
    for child in _children(part):
        _resolve(child, resolver, dialect)


def _format(_: Any, name: str, value: object, __: Any) -> Iterator[ValidationError]:
    if not has_format(name, value):
        yield ValidationError(f"{value!r} is not in the format {name}")


def _pattern(strict: bool, _: Any, pattern: str, value: Any, __: Any) -> Iterator[ValidationError]:
    if isinstance(value, str) and not schema_matches(pattern, value, strict):
        yield ValidationError(f"{value!r} does not match {pattern!r}")


def _pattern_properties(
    strict: bool, validator: Any, schemas: dict[str, Any], value: object, _: Any
) -> Iterator[ValidationError]:
    for key, item in value.items() if isinstance(value, dict) else ():
        for pattern, schema in schemas.items():
            if schema_matches(pattern, key, strict):
                yield from validator.descend(item, schema, path=key)


def _additional_properties(
    strict: bool, validator: Any, schema: object, value: object, parent: dict[str, Any]
) -> Iterator[ValidationError]:
    named, patterns = parent.get("properties", {}), parent.get("patternProperties", {})
    for key, item in value.items() if isinstance(value, dict) else ():
        if key in named or any(schema_matches(pattern, key, strict) for pattern in patterns):
            continue
        if schema is False:
            yield ValidationError(f"the property {key!r} is not allowed")
        else:
            yield from validator.descend(item, schema, path=key)
