import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { openCatalog } from '@cadastre/catalog/open';
import { InputError } from '@cadastre/core/errors';
import { isLocal } from '@cadastre/storage/schemes';
import { saveFile } from '@cadastre/system/output-file';
import { trackProgress } from '@cadastre/system/progress';
import { refuseReadOnly, whyReadOnly } from '@cadastre/system/read-only';
import { readConfig } from '@cadastre/workspace/config';
import { databaseAddress } from '@cadastre/workspace/database-address';
import { Workspace } from '@cadastre/workspace/workspace';

export interface CadastreOptions {
  /** A server to ask in place of the workspace, for the methods whose commands take `--server`. */
  readonly server?: string;
  /** Told what the command would print as a warning. By default these become Node's process warnings. */
  readonly onWarning?: (message: string) => void;
  /** Told of the steps of long work. */
  readonly onStep?: (message: string) => void;
  /**
   * Told what long work is doing, how much of it is done and, if that is known, how much there is. The count is 0 where
   * nothing is counted, and a percentage has the total 100. An empty label means that there is nothing to show.
   */
  readonly onProgress?: (label: string, count: number, total?: number) => void;
}

interface Closable {
  close(): unknown;
}

/** What every operation takes first: the folder that it runs in, who hears of its progress, and what stays open. */
export class Context {
  readonly folder: string;
  readonly server: string | undefined;
  readonly warn: (message: string) => void;
  readonly step: (message: string) => void;
  private readonly onProgress: CadastreOptions['onProgress'];
  private readonly held = new Map<string, Promise<Closable>>();
  private readonly unrecorded = new Set<string>();
  private found?: Workspace;

  constructor(folder: string, { server, onWarning, onStep, onProgress }: CadastreOptions = {}) {
    this.folder = resolve(folder);
    this.server = server || undefined;
    this.warn = (message) => (onWarning ? onWarning(message) : process.emitWarning(message, 'CadastreWarning'));
    this.step = (message) => onStep?.(message);
    this.onProgress = onProgress;
  }

  /** Runs work that may take long, with its progress going to `onProgress`. */
  track<T>(title: string, work: () => Promise<T>): Promise<T> {
    return this.onProgress ? trackProgress(this.onProgress, title, work) : work();
  }

  /** A path that the caller gave, made absolute. A URL stays as it is. */
  path<T extends string | undefined>(given: T): T | string {
    return given !== undefined && isLocal(given) ? resolve(this.folder, given) : given;
  }

  /** The workspace that the folder is in, if any. Throws if its settings have a mistake. */
  findWorkspace(): Workspace | undefined {
    // A folder that is yet to be made belongs to no workspace above it.
    const now = existsSync(this.folder) ? Workspace.find(this.folder) : undefined;
    // The catalog is cached for each object, so the first is kept.
    if (now?.root !== this.found?.root) this.found = now;
    if (this.found) readConfig(this.found);
    return this.found;
  }

  workspace(): Workspace {
    if (existsSync(this.folder)) return this.findWorkspace() ?? Workspace.require(this.folder);
    throw new InputError(`${this.folder} is not there. Check the path.`);
  }

  /** The workspace, for work that is in vain unless its state can be written. */
  workspaceToChange(): Workspace {
    const workspace = this.workspace();
    refuseReadOnly(whyReadOnly(workspace.statePath()));
    return workspace;
  }

  /** Says once what was left out of a workspace that is read-only. It says nothing of one that is not. */
  warnUnrecorded(what: string, reason = whyReadOnly(this.workspace().statePath())): void {
    if (!reason || this.unrecorded.has(what)) return;
    this.unrecorded.add(what);
    this.warn(`${what}, because ${reason}.`);
  }

  workspaceOrNew(): Workspace {
    const found = this.findWorkspace();
    // Records in PostgreSQL need no rights here.
    if (found) return databaseAddress(found) ? found : this.workspaceToChange();
    const { configFile } = new Workspace(this.folder);
    saveFile(configFile, '');
    this.step(`Started a workspace: ${configFile}`);
    return this.workspace();
  }

  async catalog(): Promise<Catalog> {
    return openCatalog(this.workspace());
  }

  /** Opens something on first use and keeps it until `close`. After a failure, the next use tries again. */
  keepOpen<T extends Closable>(name: string, open: () => Promise<T>): Promise<T> {
    if (!this.held.has(name)) {
      const opening = open();
      this.held.set(name, opening);
      opening.catch(() => this.held.delete(name));
    }
    return this.held.get(name) as Promise<T>;
  }

  /** Closes one thing, or all in reverse order, so that a server stops before its registry. */
  async close(only?: string): Promise<void> {
    for (const [name, opening] of [...this.held].reverse()) {
      if (only !== undefined && name !== only) continue;
      this.held.delete(name);
      await (await opening.catch(() => undefined))?.close();
    }
  }
}
