import { requireColumn } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { shellWord } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Plan } from './plan.ts';

export interface PublishOptions {
  /** Read the rows even if their sources are unchanged, check published files byte by byte, and end a rollback. */
  readonly force?: boolean;
  /** Rewrite the published rows to follow the definition's schema and key. */
  readonly rewrite?: boolean;
  /** In a rewrite, SQL for a column's value, over the published columns. */
  readonly set?: Readonly<Record<string, string>>;
  /** Rewrite the published rows without those in which a column has this value, and read no new ones. */
  readonly erase?: Readonly<Record<string, string>>;
  /** Let these rows replace all that is published, whatever the product's mode is or was. */
  readonly replace?: boolean;
  /** Let an event table lose rows. */
  readonly acceptDrop?: boolean;
  /** Read no rows, and write the package from the version that is current. */
  readonly current?: boolean;
}

/** Who publishes, and hears of it. */
export interface Publisher extends PublishOptions {
  readonly workspace?: Workspace;
  readonly warn?: (message: string) => void;
  /** Told of the package's folder and of the products to publish, before any row is read, and again after a restart. */
  readonly onStart?: (folder: string, names: readonly string[]) => Promise<void>;
}

export interface Job extends Publisher {
  /** The package's folder. */
  readonly folder: string;
  readonly warn: (message: string) => void;
}

/** The command that publishes a package with some flags, as it can be typed where this one was. */
export function publishCommand({ folder }: Job, flags: string): string {
  const path = shortPath(folder);
  return `cadastre publish ${path === '.' ? '' : `${shellWord(path)} `}${flags}`;
}

export function refuseUnusedOptions(
  { set = {}, erase, rewrite, replace, current }: PublishOptions,
  plans: readonly Plan[],
): void {
  const columns = plans.flatMap(({ rowColumns }) => rowColumns);
  for (const name of Object.keys({ ...set, ...erase })) requireColumn(columns, name);
  if (Object.keys(set).length > 0 && !rewrite) throw new InputError('--set is for a rewrite. Add --rewrite.');
  if (replace && (rewrite || current))
    throw new InputError(
      `--replace drops the published rows, and --${rewrite ? 'rewrite' : 'current'} keeps them. Give one.`,
    );
}
