import { at } from '@cadastre/core/collections';
import { MESH } from '../access.ts';
import type { Files } from '../api.ts';
import { defined, schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { type RecordProblem, RegistryError, refuseAny } from '../errors.ts';
import type { FileDetail, FileSpec } from '../inputs.ts';
import { didOf, type RegistryFile } from '../model.ts';
import { findFiles, readFiles, removeFiles } from '../store/file-rows.ts';
import { declare } from './declare.ts';
import { checkChange, checkWritable, editFiles, relink } from './edit-files.ts';
import { lookUp } from './look-up.ts';
import { eachPart, select, signalOf, specTexts, unknownFile } from './selection.ts';

const manyChange = schemas.fileChange.omit({ name: true, parents: true, children: true });

export function filesOf(context: Context): Files {
  const {
    parts: { store },
    thenOptimize,
  } = context;
  const getMany = async (files: readonly FileSpec[], detail: FileDetail = {}): Promise<RegistryFile[]> => {
    const bounds = await context.publicBounds();
    return context.read((view) => lookUp(view, store.intake, files, detail, bounds), { knowsIntake: true });
  };
  return {
    get: async (file, detail) => (await getMany([file], detail))[0],

    getMany,

    declare: (files, options = {}) => declare(context, files, options).then(thenOptimize),

    update: (target, input) =>
      context
        .write(async (change, access) => {
          const edit = defined(validated(schemas.fileChange, input, 'change'));
          const spec = at(specTexts([target]), 0);
          const found = (await findFiles(change, [spec])).get(spec);
          if (!found) throw new RegistryError('not_found', unknownFile(spec));
          access.inNamespace(found.namespace);
          checkChange(edit, access);
          const files = await readFiles(change, [found.no]);
          const editing = { change, access, problems: [] as RecordProblem[], indexOf: () => 0 };
          await editFiles(editing, files, edit);
          await relink(editing, at(files, 0), edit);
          refuseAny(editing.problems);
          await change.audit('files.update', didOf(found), { fid: found.fid, fields: Object.keys(edit) });
          return at(await lookUp(change, store.intake, [found.fid], { metadata: true, provenance: true }), 0);
        })
        .then(thenOptimize),

    updateMany: (selection, input) =>
      context
        .write(async (change, access) => {
          const edit = defined(validated(manyChange, input, 'change'));
          checkChange(edit, access);
          const { numbers, indexOf, details } = await select(context, change, selection);
          await eachPart(change, numbers, (files, problems) =>
            editFiles({ change, access, problems, indexOf }, files, edit),
          );
          await change.audit('files.update', '', { ...details, count: numbers.length, fields: Object.keys(edit) });
          return numbers.length;
        }, signalOf(selection))
        .then(thenOptimize),

    remove: (selection) =>
      context.write(async (change, access) => {
        const { numbers, indexOf, details } = await select(context, change, selection);
        await eachPart(change, numbers, async (files, problems) => {
          // Such a record mirrors nothing any more, and its path may be what has to go.
          const guarded = files.filter(({ namespace, retired }) => !(namespace === MESH && retired && access.isAdmin));
          await checkWritable({ change, access, problems, indexOf }, guarded, 'take');
          if (problems.length === 0) await removeFiles(change, files);
        });
        await change.audit('files.remove', '', { ...details, count: numbers.length });
        return numbers.length;
      }, signalOf(selection)),
  };
}
