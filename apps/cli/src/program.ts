import { createRequire } from 'node:module';
import { Command } from 'commander';
import { acceptDrop } from './commands/accept-drop.ts';
import { advise } from './commands/advise.ts';
import { audit } from './commands/audit.ts';
import { backup } from './commands/backup.ts';
import { build } from './commands/build.ts';
import { calibrate } from './commands/calibrate.ts';
import { category } from './commands/category.ts';
import { check } from './commands/check.ts';
import { contract } from './commands/contract.ts';
import { dataset } from './commands/dataset.ts';
import { diff } from './commands/diff.ts';
import { drift } from './commands/drift.ts';
import { engine } from './commands/engine.ts';
import { entity } from './commands/entity.ts';
import { exportCommand } from './commands/export.ts';
import { file } from './commands/file.ts';
import { find } from './commands/find.ts';
import { forget } from './commands/forget.ts';
import { importCommand } from './commands/import.ts';
import { init } from './commands/init.ts';
import { list } from './commands/list.ts';
import { login } from './commands/login.ts';
import { logout } from './commands/logout.ts';
import { measure } from './commands/measure.ts';
import { namedQuery } from './commands/named-query.ts';
import { namespace } from './commands/namespace.ts';
import { publish } from './commands/publish.ts';
import { query } from './commands/query.ts';
import { refresh } from './commands/refresh.ts';
import { repartition } from './commands/repartition.ts';
import { restore } from './commands/restore.ts';
import { role } from './commands/role.ts';
import { scan } from './commands/scan.ts';
import { search } from './commands/search.ts';
import { serve } from './commands/serve.ts';
import { show } from './commands/show.ts';
import { site } from './commands/site.ts';
import { sql } from './commands/sql.ts';
import { user } from './commands/user.ts';
import { validate } from './commands/validate.ts';
import { verify } from './commands/verify.ts';
import { addHelp, type Groups } from './help.ts';

const GROUPS: Groups = {
  'Fill the catalog:': [scan, build, forget],
  'Find and query:': [list, show, search, find, sql],
  'Drift:': [drift, refresh, engine],
  'Ship a product:': [init, publish, diff, verify],
  'Check contracts:': [entity, validate, check, acceptDrop, contract],
  'Choose a layout:': [measure, calibrate, advise, repartition],
  'Track files:': [query, file, dataset, namespace, category, namedQuery],
  'Import and export:': [importCommand, exportCommand],
  'Access control:': [user, role, audit],
  'Serve and back up:': [serve, site, login, logout, backup, restore],
};

function adopt(parent: Command, child: Command): void {
  child.copyInheritedSettings(parent);
  for (const grandchild of child.commands) adopt(child, grandchild);
}

export function createProgram(): Command {
  const program = new Command('cadastre')
    .description('A data-mesh catalog that measures what it lists.')
    .version(createRequire(import.meta.url)('../package.json').version)
    .helpCommand(false)
    .exitOverride();
  addHelp(program, GROUPS);
  for (const command of Object.values(GROUPS).flat()) {
    adopt(program, command);
    program.addCommand(command);
  }
  return program;
}
