"""Writes a table for each seed with PyIceberg into FOLDER/lake, and the rows that it reads back into FOLDER/expected."""

import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import transforms
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType
from rows import SCHEMA, rows

PARTITIONS = [
    *[(column, "identity") for column in ["text", "flag", "day", "price", "at", "big"]],
    *[(column, period) for column in ["local", "at"] for period in ["year", "month", "day", "hour"]],
    *[(column, "bucket[3]") for column in ["id", "n", "text", "price", "day", "at", "bytes"]],
    ("day", "month"),
    ("n", "truncate[5]"),
    ("text", "truncate[2]"),
    ("price", "truncate[50]"),
]

# The column that takes the name of one that was dropped or renamed must not get its values.
CHANGES = [
    [lambda it: it.rename_column("ratio", "share"), lambda it: it.add_column("ratio", StringType())],
    [lambda it: it.delete_column("exact"), lambda it: it.add_column("exact", LongType(), doc="Added again")],
    [lambda it: it.rename_column("point.y", "z"), lambda it: it.add_column(("point", "y"), StringType())],
    [lambda it: it.update_column("point.x", LongType()), lambda it: it.move_first("point.x")],
    [lambda it: it.update_column("items.element.b", DoubleType()), lambda it: it.delete_column("items.element.a")],
    [lambda it: it.update_column("n", LongType())],
    [lambda it: it.update_column("price", DecimalType(20, 2))],
    [lambda it: it.move_before("tags", "flag")],
]


def by_value(transform, source):
    """PyIceberg transforms whole arrays with an extension that conda-forge lacks, so this applies its function for one value."""
    one = transform.transform(source)
    kind = lambda array: array.type if isinstance(transform, transforms.TruncateTransform) else pa.int32()
    return lambda array: pa.array([one(value) for value in array.to_pylist()], kind(array))


for name in ["Bucket", "Truncate", "Year", "Month", "Day", "Hour"]:
    getattr(transforms, f"{name}Transform").pyarrow_transform = by_value


def write(catalog, seed):
    dice = random.Random(seed)
    table = catalog.create_table(f"lake.t{seed}", SCHEMA, properties={"format-version": "1" if seed % 3 == 0 else "2"})
    changes = dice.sample(CHANGES, 4)
    for step in range(4):
        if step == 0 or dice.random() < 0.4:
            # The first spec goes by the seed, so that nine seeds in a row have every transform.
            for turn in range(3 if step == 0 else 1):
                column, transform = PARTITIONS[(seed + turn * 9) % len(PARTITIONS)] if step == 0 else dice.choice(PARTITIONS)
                source = table.schema().find_field(column).field_id
                with table.update_spec() as spec:
                    for field in table.spec().fields:
                        if field.source_id == source and str(field.transform) not in (transform, "void"):
                            spec.remove_field(field.name)
                    if not any(field.source_id == source for field in table.spec().fields):
                        spec.add_field(column, transforms.parse_transform(transform), f"p{step}{turn}")
        table.append(rows(dice, table.schema().as_arrow(), range(step * 10, step * 10 + 10)))
        gone = dice.randrange(step * 10 + 10)
        if dice.random() < 0.5:
            table.delete(f"id == {gone}")
        else:
            table.overwrite(rows(dice, table.schema().as_arrow(), [gone]), f"id == {gone}")
        for change in changes[step]:
            with table.update_schema() as schema:
                change(schema)
    return table.scan().to_arrow()


folder, *seeds = sys.argv[1:]
catalog = SqlCatalog("test", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
catalog.create_namespace("lake", {"location": f"file://{folder}/lake"})
for seed in map(int, seeds):
    pq.write_table(write(catalog, seed), f"{folder}/expected/t{seed}.parquet")
