"""Writes a table of 10,000 files with PyIceberg or delta-rs, or times its planning of one partition."""

import json
import statistics
import sys
import time

FORMAT, ACTION, FOLDER = sys.argv[1:4]
DAYS, SHOPS, ROWS = 100, 100, 20
DAY, SHOP = 42, 7


def day_of(day):
    import pyarrow as pa

    ids = range(day * SHOPS * ROWS, (day + 1) * SHOPS * ROWS)
    columns = {"id": ids, "amount": [id % 97 / 4 for id in ids], "note": [f"note {id}" for id in ids]}
    return pa.table({**columns, "day": [day] * len(ids), "shop": [id % SHOPS for id in ids]})


# One commit for each day, which lets PyIceberg pass over 99 of 100 manifests. delta-rs gets a checkpoint at the last.
if FORMAT == "iceberg":
    from pyiceberg.catalog.sql import SqlCatalog

    catalog = SqlCatalog("bench", uri=f"sqlite:///{FOLDER}/catalog.db", warehouse=f"file://{FOLDER}")

    def write():
        catalog.create_namespace("lake", {"location": f"file://{FOLDER}/lake"})
        table = catalog.create_table("lake.events", day_of(0).schema)
        table.update_spec().add_identity("day").add_identity("shop").commit()
        for day in range(DAYS):
            table.append(day_of(day))

    load = lambda: catalog.load_table("lake.events")
    renew = lambda table: table.refresh()
    plan = lambda table: [task.file.file_path for task in table.scan(f"day == {DAY} and shop == {SHOP}").plan_files()]
else:
    import pyarrow as pa
    import pyarrow.compute as pc
    from deltalake import DeltaTable, write_deltalake

    def write():
        for day in range(DAYS):
            write_deltalake(f"{FOLDER}/lake/events", day_of(day), mode="append", partition_by=["day", "shop"])
        load().create_checkpoint()

    load = lambda: DeltaTable(f"{FOLDER}/lake/events")
    # update_incremental reads the checkpoint again, and file_uris with filters is a hundred times slower than this plan.
    renew = lambda table: table if table._table.get_latest_version() == table.version() else load()

    def plan(table):
        files = pa.table(table.get_add_actions(flatten=True))
        return files.filter((pc.field("partition.day") == DAY) & (pc.field("partition.shop") == SHOP))["path"].to_pylist()


def median_ms(action):
    times = []
    for _ in range(16):
        began = time.perf_counter()
        action()
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times[1:])


if ACTION == "write":
    write()
elif ACTION == "plan":
    print(json.dumps({"files": plan(load())}))
else:
    loaded = load()
    print(json.dumps({"opened": median_ms(lambda: plan(load())), "loaded": median_ms(lambda: plan(renew(loaded)))}))
