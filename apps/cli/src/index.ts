export { type Advice, type AdviceOptions, advise } from '@cadastre/advisor/advise';
export { type Calibration, calibrate } from '@cadastre/advisor/calibrate';
export { type Measurement, measure } from '@cadastre/advisor/measure';
export { Catalog } from '@cadastre/catalog/catalog';
export type { Degree } from '@cadastre/catalog/drift/degree';
export { type DriftReport, drift } from '@cadastre/catalog/drift/drift';
export type { Entry } from '@cadastre/catalog/entry';
export { type FindReport, find, type Question } from '@cadastre/catalog/find/find';
export { search } from '@cadastre/catalog/find/search';
export { openCatalog } from '@cadastre/catalog/open';
export { type Repartition, repartition } from '@cadastre/catalog/repartition/repartition';
export { forget } from '@cadastre/catalog/scan/forget';
export { type ScanReport, scan } from '@cadastre/catalog/scan/scan';
export { build, refresh, type UpdateReport } from '@cadastre/catalog/scan/update';
export type { ConnectOptions } from '@cadastre/client/connection';
export { connectRegistry } from '@cadastre/client/remote-registry';
export type { Contract } from '@cadastre/contract/contract';
export type { Manifest } from '@cadastre/contract/manifest';
export { CadastreError, InputError, StorageError } from '@cadastre/core/errors';
export { MqlError } from '@cadastre/mql/error';
export { type Json, jsonText, type Metadata, parseJson } from '@cadastre/mql/json';
export { evaluate as evaluateMql, type MemoryCatalog } from '@cadastre/mql/memory';
export { type BackupReport, backup } from '@cadastre/operations/backup/backup';
export { type RestoreOptions, type RestoreReport, restore } from '@cadastre/operations/backup/restore';
export { type CheckOptions, check } from '@cadastre/operations/quality/check';
export { type Diff, diff } from '@cadastre/operations/release/diff';
export { defineProduct, type Product, type Rows } from '@cadastre/product/define';
export { type Published, publish } from '@cadastre/product/publish';
export { acceptDrop, type CheckReport } from '@cadastre/quality/check';
export type { CheckResult } from '@cadastre/quality/checks/model';
export { draftEntity } from '@cadastre/quality/draft';
export { buildMetadata } from '@cadastre/quality/metadata';
export { exportContract, importContract } from '@cadastre/quality/standards';
export { type Validation, validate } from '@cadastre/quality/validate';
export type { QueryResult, Registry, RegistryApi } from '@cadastre/registry/api';
export { type RecordProblem, RegistryError } from '@cadastre/registry/errors';
export type { FileChange, FileSpec, NewDataset, NewFile, QueryOptions, Selection } from '@cadastre/registry/inputs';
export type {
  AuditEntry,
  Category,
  Dataset,
  NamedQuery,
  Namespace,
  RegistryFile,
  Role,
  Rule,
  User,
} from '@cadastre/registry/model';
export { openRegistry } from '@cadastre/registry/open';
export { everyItem, type Page } from '@cadastre/registry/pages';
export type { Filter, FilterContext, FilterFile } from '@cadastre/registry/query/site-filters';
export { type ImportReport, importFrom } from '@cadastre/registry/transfer/import';
export { type Verified, verify } from '@cadastre/release/verify';
export { SqlSession } from '@cadastre/sql/session';
export { queryTrino, type TrinoResult } from '@cadastre/trino/session';
export { type SyncReport, syncEngine } from '@cadastre/trino/sync';
export { Workspace } from '@cadastre/workspace/workspace';
export { z } from 'zod';
