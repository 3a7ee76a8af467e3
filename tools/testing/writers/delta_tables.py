"""Writes a table for each seed with delta-rs into FOLDER/lake, and the rows that it reads back into FOLDER/expected."""

import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake
from rows import SCHEMA, rows

KEYS = [[], ["text"], ["flag", "day"], ["at"], ["local"], ["big", "n"]]


def write(path, seed):
    dice = random.Random(seed)
    schema, key = SCHEMA, KEYS[seed % len(KEYS)]
    for step in range(5):
        if step and dice.random() < 0.4:
            schema = schema.append(pa.field(f"added{step}", dice.choice([pa.string(), pa.int64(), pa.date32()])))
        new = rows(dice, schema, range(step * 10, step * 10 + 10))
        write_deltalake(path, new, mode="append", partition_by=key, schema_mode="merge")
        table, chosen = DeltaTable(path), dice.randrange(step * 10 + 10)
        action = (seed + step) % 5
        if action == 0:
            table.delete(f"id % 7 = {chosen % 7}")
        elif action == 1:
            table.update(predicate=f"id % 5 = {chosen % 5}", updates={"price": "-price", "id": "id + 1000"})
        elif action == 2:
            source = rows(dice, schema, [chosen, 500 + step])
            table.merge(source, "s.id = t.id", "s", "t").when_matched_update_all().when_not_matched_insert_all().execute()
        elif action == 3:
            table.optimize.compact()
        else:
            table.create_checkpoint()
    return pa.table(QueryBuilder().register("t", DeltaTable(path)).execute("SELECT * FROM t").read_all())


folder, *seeds = sys.argv[1:]
for seed in map(int, seeds):
    pq.write_table(write(f"{folder}/lake/t{seed}", seed), f"{folder}/expected/t{seed}.parquet")
