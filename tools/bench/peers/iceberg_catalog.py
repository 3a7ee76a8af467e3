"""Times PyIceberg's planning of one partition through a REST catalog, and pyarrow finding the same files."""

import json
import statistics
import sys
import time

import pyarrow.dataset as ds
from pyiceberg import manifest
from pyiceberg.catalog import load_catalog

URL, FOLDER = sys.argv[1:3]
DAY, ROUNDS = 42, 7
# The server lists a table of 10,000 files again once this long has passed.
TRUSTED_SECONDS = 10
SHARD = int(sys.argv[3]) if len(sys.argv) > 3 else None


def plan():
    # As in a new process: it connects again, and has no manifest in its cache.
    manifest._manifest_cache.clear()
    table = load_catalog("bench", uri=URL).load_table("mesh.events")
    where = f"day == {DAY}" + ("" if SHARD is None else f" and shard == {SHARD}")
    return [task.file.file_path.removeprefix("file://") for task in table.scan(where).plan_files()]


def discover():
    where = ds.field("day") == DAY
    whole = ds.dataset(FOLDER, format="parquet", partitioning="hive")
    return [one.path for one in whole.get_fragments(where if SHARD is None else where & (ds.field("shard") == SHARD))]


def by_path():
    # For someone who knows the layout, and spells out the partition's folder.
    return ds.dataset(f"{FOLDER}/day={DAY}" + ("" if SHARD is None else f"/shard={SHARD}"), format="parquet").files


def timed(action):
    began = time.perf_counter()
    result = action()
    return (time.perf_counter() - began) * 1000, result


first, ours = timed(plan)
files = [sorted(found) for found in (ours, discover(), by_path())]
rounds = []
for _ in range(ROUNDS):
    time.sleep(TRUSTED_SECONDS)
    rounds.append([timed(action)[0] for action in (plan, plan, discover, by_path)])
listed, planned, discovered, direct = map(statistics.median, zip(*rounds))
print(json.dumps({"first": first, "listed": listed, "planned": planned, "discovered": discovered, "direct": direct, "files": files}))
