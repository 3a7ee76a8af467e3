import { createRequire } from 'node:module';
import { Command } from 'commander';
import { advise } from './commands/advise.ts';
import { audit } from './commands/audit.ts';
import { backup, restore } from './commands/backup.ts';
import { build } from './commands/build.ts';
import { calibrate } from './commands/calibrate.ts';
import { category } from './commands/category.ts';
import { acceptDrop, check } from './commands/check.ts';
import { compact } from './commands/compact.ts';
import { completion } from './commands/completion.ts';
import { contract } from './commands/contract.ts';
import { dataset } from './commands/dataset.ts';
import { diff } from './commands/diff.ts';
import { drift } from './commands/drift.ts';
import { engine } from './commands/engine.ts';
import { entity, validate } from './commands/entity.ts';
import { locate, withdraw } from './commands/erasure.ts';
import { file } from './commands/file.ts';
import { find } from './commands/find.ts';
import { init } from './commands/init.ts';
import { lineage } from './commands/lineage.ts';
import { list, search } from './commands/list.ts';
import { login, logout } from './commands/login.ts';
import { measure } from './commands/measure.ts';
import { namedQuery } from './commands/named-query.ts';
import { namespace } from './commands/namespace.ts';
import { publish } from './commands/publish.ts';
import { query } from './commands/query.ts';
import { refresh } from './commands/refresh.ts';
import { release } from './commands/release.ts';
import { repartition } from './commands/repartition.ts';
import { role } from './commands/role.ts';
import { forget, scan } from './commands/scan.ts';
import { mcp, serve, site } from './commands/serve.ts';
import { show } from './commands/show.ts';
import { sql } from './commands/sql.ts';
import { exportCommand, importCommand } from './commands/transfer.ts';
import { user } from './commands/user.ts';
import { verify } from './commands/verify.ts';
import { gc, rollback } from './commands/versions.ts';
import { addHelp, type Groups } from './help.ts';
import { print } from './io.ts';

const GROUPS: Groups = {
  'Fill the catalog:': [scan, build, forget],
  'Find and query:': [list, show, search, find, sql, lineage],
  'Track drift:': [drift, refresh, engine],
  'Ship a product:': [init, publish, rollback, gc, diff, release, verify],
  'Erase personal data:': [locate, withdraw],
  'Check contracts:': [entity, validate, check, acceptDrop, contract],
  'Choose a layout:': [measure, calibrate, advise, repartition, compact],
  'File registry:': [query, file, dataset, namespace, category, namedQuery],
  'Import and export:': [importCommand, exportCommand],
  'Access control:': [user, role, audit],
  'Serve and back up:': [serve, mcp, site, login, logout, backup, restore],
  'Set up your shell:': [completion],
};

function adopt(parent: Command, child: Command): void {
  child.copyInheritedSettings(parent);
  for (const grandchild of child.commands) adopt(child, grandchild);
}

export function createProgram(): Command {
  const program = new Command('cadastre')
    .description('A data-mesh catalog that checks its entries against the files in storage.')
    .version(createRequire(import.meta.url)('../package.json').version)
    .helpCommand(false)
    .configureOutput({ writeOut: print })
    .exitOverride();
  addHelp(program, GROUPS);
  for (const command of Object.values(GROUPS).flat()) {
    adopt(program, command);
    program.addCommand(command);
  }
  return program;
}
