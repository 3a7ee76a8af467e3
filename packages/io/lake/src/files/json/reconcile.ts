import type { ReadOptions } from '@cadastre/contract/read-options';
import { at, memoized } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Note } from '@cadastre/lake/survey/notes';
import type { TableContext } from '../format.ts';
import type { Parts } from '../reading.ts';
import { schemaNumbering } from '../reading.ts';
import { applies, settleColumn } from '../text/settle-columns.ts';
import type { JsonSchema } from './values.ts';

/** Settles the order of day and month from all of a table's files. */
export function reconcileJson(parts: Parts, options: ReadOptions, { declared }: TableContext): Parts {
  const own = parts.schemas as readonly JsonSchema[];
  const settle = memoized((name: string) => settleColumn(name, own, options, declared));
  const columnNamed = (name: string) => settle(fold(name));
  const schemas: JsonSchema[] = [];
  const numberOf = schemaNumbering(schemas);
  const numbers = own.map((schema) => {
    const choices = schema.columns.map(({ name }) => columnNamed(name).choices.get(schema));
    const columns = schema.columns.map(({ name, type }, i) => ({ name, type: choices[i]?.type ?? type }));
    const spellings = schema.json.columns.map(({ chosen, ...column }, i) => ({
      ...column,
      chosen: choices[i]?.chosen,
    }));
    return numberOf({ columns, json: { ...schema.json, columns: spellings } });
  });
  const files = parts.files.map((file) => {
    const schema = at(own, file.schema);
    const notes = (file.notes ?? []).flatMap(({ isMoot, ...note }: Note) => {
      if (note.isSettled) return [];
      const holds =
        note.column === undefined || note.topic === 'kinds' || applies(note, columnNamed(note.column), schema);
      return holds ? note : { ...note, isMoot: true };
    });
    const conflicts = schema.columns.flatMap(({ name }) => {
      const { conflict } = columnNamed(name);
      return conflict ? { column: name, topic: 'conflict', message: conflict, isSettled: true } : [];
    });
    const all = [...notes, ...conflicts];
    return { ...file, schema: at(numbers, file.schema), notes: all.length ? all : undefined };
  });
  return { schemas, files };
}
