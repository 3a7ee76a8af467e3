import { type Access, refuse } from '../access.ts';
import type { Categories } from '../api.ts';
import { defined, schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { didYouMean, RegistryError } from '../errors.ts';
import type { Category } from '../model.ts';
import { pageFrom } from '../pages.ts';
import { type Change, now } from '../store/change.ts';
import { indexedKeys } from '../store/definitions.ts';

function owned(change: Change, access: Access, path: string): Category {
  const { category: all } = change.definitions;
  const category = all.get(path);
  if (!category)
    throw new RegistryError('not_found', `There is no category ${path}.${didYouMean(String(path), [...all.keys()])}`);
  refuse(access.ownerDenial(`The category ${path}`, category));
  return category;
}

async function save(change: Change, action: string, path: string, category?: Category): Promise<void> {
  change.define('category', path, category);
  await change.tables.indexKeys?.(change, indexedKeys(change.definitions));
  await change.audit(`categories.${action}`, path);
}

export function categoriesOf(context: Context): Categories {
  return {
    list: async (options = {}) =>
      pageFrom([...(await context.definitions()).category.values()], options, ({ path }) => path),

    get: async (path) => (await context.definitions()).category.get(path),

    create: (input) =>
      context.write(async (change, access) => {
        const {
          path,
          description = null,
          restricted = false,
          definitions = {},
          ...owner
        } = validated(schemas.category, input, 'category');
        const { category: all } = change.definitions;
        if (all.has(path)) throw new RegistryError('exists', `The category ${path} exists already.`);
        // A category binds everyone's files, so it takes the owner of the one above it, or an admin.
        const above =
          [...all.keys()]
            .filter((other) => path.startsWith(`${other}.`))
            .sort()
            .at(-1) ?? '.';
        if (all.has(above)) owned(change, access, above);
        else access.admin('create a top-level category');
        const category = {
          path,
          ...access.newOwner(owner),
          description,
          restricted,
          definitions,
          creator: access.user,
          created_timestamp: now(),
        };
        await save(change, 'create', path, category);
        return category;
      }),

    update: (path, input) =>
      context.write(async (change, access) => {
        const edit = defined(validated(schemas.categoryChange, input, 'change'));
        const before = owned(change, access, path);
        const category = { ...before, ...edit, ...access.newOwner(edit, before) };
        await save(change, 'update', path, category);
        return category;
      }),

    remove: (path) => context.write((change, access) => save(change, 'remove', owned(change, access, path).path)),
  };
}
