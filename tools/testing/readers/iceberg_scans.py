"""Runs the scans in a JSON file with PyIceberg against a REST catalog, and saves each one's rows as Parquet."""

import json
import sys

import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog

with open(sys.argv[1], encoding="utf-8") as file:
    job = json.load(file)
catalog = load_catalog("test", **job["properties"])


def run(scan):
    try:
        table = catalog.load_table(("mesh", scan["table"]))
        snapshot = table.snapshot_by_name(scan["tag"]).snapshot_id if "tag" in scan else None
        planned = table.scan(row_filter=scan.get("where", "true"), snapshot_id=snapshot)
        pq.write_table(planned.to_arrow(), scan["output"])
        return {"files": len(list(planned.plan_files()))}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


print(json.dumps([run(scan) for scan in job["scans"]]))
