"""Reads a Cadastre data product with pyarrow, in the types of its contract.

    from reader import read
    table = read(columns=["zip", "total"], filters=[("zip", "=", "01234")])
    frame = read_pandas()

Written by "cadastre publish". The files are those of the manifest, so other versions that share their folder are left out.
"""

import hashlib
import json
import os
import re
import warnings
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs as pafs
import pyarrow.parquet as pq

FORMAT_VERSION = 1

# The types that a key can have. Other columns have theirs in the files.
_TYPES = {
    "VARCHAR": pa.string(),
    "BOOLEAN": pa.bool_(),
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "HUGEINT": pa.decimal128(38, 0),
    "UTINYINT": pa.uint8(),
    "USMALLINT": pa.uint16(),
    "UINTEGER": pa.uint32(),
    "UBIGINT": pa.uint64(),
    "UHUGEINT": pa.decimal128(38, 0),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "DATE": pa.date32(),
    "TIMESTAMP": pa.timestamp("us"),
    "TIMESTAMP_NS": pa.timestamp("ns"),
    "TIMESTAMP WITH TIME ZONE": pa.timestamp("us", "UTC"),
}


class Withdrawn(Exception):
    """The version was withdrawn. The message names its successor."""


def _key_type(name):
    decimal = re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", name)
    return pa.decimal128(int(decimal[1]), int(decimal[2])) if decimal else _TYPES[name]


def _holds(field, text):
    if text is None:
        return ds.field(field.name).is_null()
    value = pa.array([text], pa.string())
    # A manifest writes times in UTC, without saying so.
    if pa.types.is_timestamp(field.type):
        value = value.cast(pa.timestamp(field.type.unit))
    return ds.field(field.name) == value.cast(field.type)[0]


def _open(asset, package):
    folder = Path(package) if package else Path(__file__).resolve().parent
    folder = folder / "published" if (folder / "published").is_dir() else folder
    manifests = [json.loads(path.read_text("utf-8")) for path in sorted(folder.glob("*/manifest.json"))]
    for one in manifests:
        is_default = len(manifests) == 1 or one.get("reader", {}).get("isDefault")
        if one["name"] == asset or (asset is None and is_default):
            if one["formatVersion"] > FORMAT_VERSION:
                raise ValueError(f"{one['name']} is newer than this reader. Use the reader.py of its own package.")
            return one, folder / one["name"]
    names = ", ".join(one["name"] for one in manifests) or "none"
    raise ValueError(f"{folder} has no asset {asset or 'to read by default'}. It has: {names}.")


def manifest(asset=None, package=None):
    """The asset's manifest, whose "contract" says what its owner promises."""
    return _open(asset, package)[0]


def _s3(bucket):
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    # Without an endpoint, pyarrow asks AWS for the bucket's region.
    return pafs.S3FileSystem(endpoint_override=endpoint) if endpoint else pafs.FileSystem.from_uri(f"s3://{bucket}")[0]


def _gcs(_bucket):
    emulator = os.environ.get("STORAGE_EMULATOR_HOST")
    if not emulator:
        return pafs.GcsFileSystem()
    scheme, _, host = emulator.rstrip("/").rpartition("://")
    return pafs.GcsFileSystem(anonymous=True, scheme=scheme or "https", endpoint_override=host)


def _azure_settings(account):
    """The key, SAS token and endpoint that the environment gives for this account, and for no other."""

    def variable(*names):
        return next(filter(None, (os.environ.get(f"AZURE_STORAGE_{name}") for name in names)), None)

    pairs = (part.strip().partition("=") for part in (variable("CONNECTION_STRING") or "").split(";"))
    given = {name.lower(): value for name, _, value in pairs}
    url = urlsplit(given.get("blobendpoint", ""))
    if (given.get("accountname") or url.path.strip("/") or url.netloc.split(".")[0]).lower() == account:
        return given.get("accountkey"), given.get("sharedaccesssignature"), given.get("blobendpoint")
    if (variable("ACCOUNT", "ACCOUNT_NAME") or "").lower() == account:
        return variable("KEY", "ACCOUNT_KEY"), variable("SAS_TOKEN"), variable("SERVICE_ENDPOINT")
    return None, None, None


def _azure(authority):
    # Credentials go to this host, so it has to be Azure's.
    host = re.fullmatch(r"[^@]+@([a-z0-9]+)\.dfs(\.core\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn))", authority)
    if not host:
        raise ValueError(f"{authority} is no container of Azure Storage. Install the package again.")
    account, suffix = host.groups()
    key, sas, endpoint = _azure_settings(account)
    options = {"account_key": key} if key else {"sas_token": "?" + sas.lstrip("?")} if sas else {}
    url = urlsplit(endpoint or "")
    for service in ("blob", "dfs"):
        # pyarrow puts the account before an authority that begins with a dot, and after any other.
        own = url.netloc.removeprefix(account) if url.netloc.startswith(f"{account}.") else url.netloc
        options[f"{service}_storage_authority"] = own.replace(".blob.", f".{service}.") or f".{service}{suffix}"
        options[f"{service}_storage_scheme"] = url.scheme or "https"
    return pafs.AzureFileSystem(account, **options)


_STORES = {"s3": _s3, "gs": _gcs, "abfss": _azure}


def _refuse_withdrawn(found, filesystem, root):
    text = "\n".join([found["fingerprint"], *(file["path"] for file in found["survey"]["files"])])
    name = f"withdrawn-{hashlib.sha256(text.encode()).hexdigest()[:16]}.txt"
    try:
        with filesystem.open_input_stream(f"{root}/data/_cadastre/{name}") as notice:
            message = notice.read().decode().strip()
    except OSError:
        return
    raise Withdrawn(f"{message}.")


def dataset(asset=None, package=None, filesystem=None):
    """The asset as a pyarrow dataset, which DuckDB and Polars can scan too.

    By default it is the package's first asset. `package` is the folder of another package, and `filesystem` one of
    pyarrow's for files in a bucket, if the store's usual settings will not do.
    """
    found, folder = _open(asset, package)
    survey, store = found["survey"], found.get("store")
    url = re.fullmatch(r"(s3|gs|abfss)://([^/]+)(.*)", store or "")
    if url:
        scheme, authority, path = url.groups()
        root, filesystem = authority.split("@")[0] + path, filesystem or _STORES[scheme](authority)
    else:
        root, filesystem = store or folder.resolve().as_posix(), pafs.LocalFileSystem()
    if store:
        _refuse_withdrawn(found, filesystem, root)
    if found["contract"].get("deprecated"):
        warnings.warn(f"{found['name']} is deprecated. Its contract says more.", FutureWarning, stacklevel=2)

    paths = [f"{root}/{found['location']}/{file['path']}" for file in survey["files"]]
    stored, key = pq.read_schema(paths[0], filesystem=filesystem), survey["partitionKey"]
    schema = pa.schema(
        pa.field(column["name"], _key_type(column["type"])) if column["name"] in key else stored.field(column["name"])
        for column in survey["columns"]
    )
    partitions = []
    for file in survey["files"]:
        condition = ds.scalar(True)
        # A derived key, such as month(at), is no column.
        for name, text in zip(key, file["partition"]):
            if name in schema.names:
                condition &= _holds(schema.field(name), text)
        partitions.append(condition)
    return ds.FileSystemDataset.from_paths(
        paths, schema=schema, format=ds.ParquetFileFormat(), filesystem=filesystem, partitions=partitions
    )


def read(asset=None, columns=None, filters=None, **where_from):
    """The rows as a pyarrow table. `filters` is an expression, or a list as for pandas.read_parquet."""
    condition = pq.filters_to_expression(filters) if isinstance(filters, list) else filters
    return dataset(asset, **where_from).to_table(columns=columns, filter=condition)


def read_pandas(asset=None, columns=None, filters=None, **where_from):
    """The rows as a pandas frame with Arrow's types, so that integers stay exact beside nulls."""
    import pandas

    return read(asset, columns, filters, **where_from).to_pandas(types_mapper=pandas.ArrowDtype)
