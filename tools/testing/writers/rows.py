"""Seeded rows of every type that both table formats have, with the values that readers get wrong."""

import datetime as dt
import decimal

import pyarrow as pa

UTC = dt.timezone.utc
TEXTS = ["", "a", "a b", "a/b", "a%2Fb", "é", "null", "O'Neil", "\U0001f600", "z" * 40 + "a", "z" * 40 + "b"]


def instant(dice):
    day = dice.choice([dt.datetime(1969, 12, 31, 23), dt.datetime(2024, 2, 29, 23), dt.datetime(2025, 1, 1)])
    return day + dt.timedelta(hours=dice.randrange(2), microseconds=dice.choice([0, 1, 999, 123456]))


def value(dice, kind):
    if dice.random() < 0.15:
        return None
    if pa.types.is_struct(kind):
        return {field.name: value(dice, field.type) for field in kind}
    if pa.types.is_map(kind):
        return [(key, value(dice, kind.item_type)) for key in dice.sample(TEXTS, 2)]
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return [value(dice, kind.value_type) for _ in range(dice.randrange(3))]
    if pa.types.is_timestamp(kind):
        return instant(dice).replace(tzinfo=UTC if kind.tz else None)
    if pa.types.is_date(kind):
        return instant(dice).date()
    if pa.types.is_decimal(kind):
        largest = 10**kind.precision - 1
        return decimal.Decimal(f"{dice.choice([0, 1, -1065, 1065, largest, largest - 1])}E-{kind.scale}")
    if pa.types.is_floating(kind):
        return dice.choice([0.1, -2.5, 1e10, float("nan"), float("inf")])
    if pa.types.is_int64(kind):
        return dice.choice([0, -1, 17, 2**53 + 1, 2**63 - 2])
    if pa.types.is_integer(kind):
        return dice.randrange(-12, 12)
    if pa.types.is_boolean(kind):
        return dice.random() < 0.5
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return dice.choice([b"ab", b"\x00\xff"])
    return dice.choice(TEXTS)


def rows(dice, schema, ids):
    """A row for each id, which the first column takes."""
    others = [[value(dice, field.type) for _ in ids] for field in list(schema)[1:]]
    return pa.Table.from_arrays([pa.array(one, field.type) for one, field in zip([list(ids), *others], schema)], schema=schema)


SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "n": pa.int32(),
        "big": pa.int64(),
        "text": pa.string(),
        "flag": pa.bool_(),
        "ratio": pa.float32(),
        "price": pa.decimal128(9, 2),
        "exact": pa.decimal128(30, 4),
        "day": pa.date32(),
        "local": pa.timestamp("us"),
        "at": pa.timestamp("us", "UTC"),
        "bytes": pa.binary(),
        "point": pa.struct({"x": pa.int32(), "y": pa.string()}),
        "items": pa.list_(pa.struct({"a": pa.int32(), "b": pa.float32()})),
        "tags": pa.map_(pa.string(), pa.int32()),
    }
)
