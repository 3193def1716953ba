"""Field layouts, read from the part of the schema language that our own `.fbs` files use."""

import re
from struct import Struct
from typing import NamedTuple

_SCALARS = {
    name: Struct(f"<{code}")
    for name, code in {
        "bool": "?",
        "byte": "b",
        "ubyte": "B",
        "int": "i",
        "uint": "I",
        "long": "q",
        "ulong": "Q",
        "float": "f",
    }.items()
}
_DECLARATION = re.compile(r"(table|enum|union) (\w+)(?: : (\w+))? \{(.*?)\}", re.DOTALL)
_FIELD = re.compile(r"(\w+): (\[?)(\w+)\]?(?: = (-?\d+))?(?: \((.*?)\))?;")
_MEMBER = re.compile(r"(\w+)(?: \((.*?)\))?")
_ATTRIBUTE = re.compile(r'(\w+): "?([\w.]+)')


class EnumType(NamedTuple):
    """An enum, or the tag of a union. A member's value is its position."""

    scalar: Struct
    members: list[str]
    since: dict[str, str | None]


class Field(NamedTuple):
    """One slot of a table. It holds a string unless `scalar`, `table` or `union` is set."""

    name: str
    is_vector: bool = False
    scalar: Struct | None = None
    enum: EnumType | None = None
    table: "TableType | None" = None
    union: "dict[str, TableType] | None" = None
    default: int = 0
    alignment: int = 1
    since: str | None = None

    @property
    def is_bytes(self) -> bool:
        return self.is_vector and self.scalar is _SCALARS["ubyte"]


class TableType:
    def __init__(self, name: str, fields: dict[str, Field]) -> None:
        self.name = name
        self.fields = fields  # In slot order.


class Schema(NamedTuple):
    identifier: bytes
    root: TableType
    tables: dict[str, TableType]
    enums: dict[str, EnumType]


def parse_schema(text: str) -> Schema:
    """Parses a schema in which every type is declared before its use."""
    text = re.sub(r"//.*", "", text)
    tables: dict[str, TableType] = {}
    enums: dict[str, EnumType] = {}
    for kind, name, scalar, body in _DECLARATION.findall(text):
        if kind == "table":
            fields = [f for match in _FIELD.finditer(body) for f in _fields(match, tables, enums)]
            tables[name] = TableType(name, {f.name: f for f in fields})
        else:
            since = {
                member: _attributes(a).get("since") if a else None
                for member, a in _MEMBER.findall(body)
            }
            members = ["NONE", *since] if kind == "union" else list(since)
            enums[name] = EnumType(_SCALARS[scalar or "ubyte"], members, since)
    (identifier,) = re.findall(r'file_identifier "(\w+)"', text)
    (root,) = re.findall(r"root_type (\w+)", text)
    return Schema(identifier.encode(), tables[root], tables, enums)


def _fields(
    match: re.Match[str], tables: dict[str, TableType], enums: dict[str, EnumType]
) -> list[Field]:
    name, bracket, type_name, default, attribute_text = match.groups("")
    attributes = _attributes(attribute_text)
    enum = enums.get(type_name)
    if enum and enum.scalar is _SCALARS["ubyte"]:  # A union takes two slots.
        members = {member: tables[member] for member in enum.members[1:]}
        return [Field(f"{name}_type", scalar=enum.scalar, enum=enum), Field(name, union=members)]
    return [
        Field(
            name,
            is_vector=bool(bracket),
            scalar=enum.scalar if enum else _SCALARS.get(type_name),
            enum=enum,
            table=tables.get(type_name),
            default=int(default or 0),
            alignment=int(attributes.get("force_align", 1)),
            since=attributes.get("since"),
        )
    ]


def _attributes(text: str) -> dict[str, str]:
    return dict(_ATTRIBUTE.findall(text))
