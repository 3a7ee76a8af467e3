import { fold } from '@cadastre/core/text';
import type { FileField, FileLayout } from './file-fields.ts';
import { StableIds } from './ids.ts';
import { InexpressibleError, REWRITE } from './refusal.ts';

/** Above the ids of partition fields, and below those that Iceberg reserves. */
const DERIVED_IDS = [2 ** 20, 2 ** 29] as const;

export interface NameMapping {
  readonly 'field-id': number;
  readonly names: readonly string[];
  readonly fields?: readonly NameMapping[];
}

/** A column or a part of one, in whichever files have it. */
export class FieldNode {
  /** The id that files give it, with one such file. */
  stated?: { readonly id: number; readonly file: string };
  /** Its names in the files that have no ids. */
  readonly names = new Set<string>();
  readonly children = new Map<string, FieldNode>();

  constructor(
    /** Its folded names from the top. */
    readonly path: readonly string[] = [],
  ) {}

  child(name: string): FieldNode {
    const key = fold(name);
    const found = this.children.get(key) ?? new FieldNode([...this.path, key]);
    this.children.set(key, found);
    return found;
  }
}

const flat = (fields: readonly FileField[]): FileField[] => fields.flatMap((one) => [one, ...flat(one.children)]);

/**
 * Gives each field of a table one id. An engine finds a field by the id that the file states, and by the table's name
 * mapping only in a file that states none. So the table takes the ids of its files, which have to agree.
 */
export class FieldIds {
  readonly root = new FieldNode();
  private readonly owners = new Map<number, FieldNode>();
  private readonly derived: StableIds;

  constructor(layouts: readonly FileLayout[]) {
    for (const { fields, files } of layouts) {
      const [all, file] = [flat(fields), files[0].path];
      const lacking = all.filter(({ id }) => id === undefined);
      if (lacking[0] && lacking.length < all.length) {
        const cause = `${file} gives field ids to some of its fields and none to ${lacking[0].stored}`;
        throw new InexpressibleError(`${cause}, which engines would read as null. ${REWRITE}`);
      }
      this.add(this.root, fields, file);
    }
    this.derived = new StableIds(...DERIVED_IDS, this.owners.keys());
  }

  of(node: FieldNode): number {
    return node.stated?.id ?? this.derived.of(JSON.stringify(node.path));
  }

  get highest(): number {
    return this.derived.highest;
  }

  /** The value of `schema.name-mapping.default`. */
  mapping(node = this.root): NameMapping[] {
    const named = [...node.children.values()].filter(({ names }) => names.size > 0);
    return named.map((child) => ({
      'field-id': this.of(child),
      names: [...child.names].sort(),
      ...(child.children.size > 0 && { fields: this.mapping(child) }),
    }));
  }

  private add(parent: FieldNode, fields: readonly FileField[], file: string): void {
    const byName = new Map([...parent.children.values()].flatMap((one) => [...one.names].map((n) => [fold(n), one])));
    for (const { name, stored, id, children } of fields) {
      // A field that the table has dropped keeps its id from being used, and PyIceberg wants a mapping for it.
      const node = parent.child(name ?? `\0${id ?? stored}`);
      if (id === undefined) {
        // Trino compares names without case.
        if (stored === '' || (byName.get(fold(stored)) ?? node) !== node)
          throw new InexpressibleError(`a field of ${file} has no name, or one that another has too. ${REWRITE}`);
        node.names.add(stored);
        byName.set(fold(stored), node);
      } else this.claim(node, id, file, stored);
      this.add(node, children, file);
    }
  }

  private claim(node: FieldNode, id: number, file: string, stored: string): void {
    const owner = this.owners.get(id) ?? node;
    const other = owner === node ? node.stated : owner.stated;
    if (other && (owner !== node || other.id !== id)) {
      const cause = `${file} gives ${stored} the field id ${id}, which does not agree with the ids in ${other.file}`;
      throw new InexpressibleError(`${cause}, and engines go by these ids. ${REWRITE}`);
    }
    node.stated ??= { id, file };
    this.owners.set(id, node);
  }
}
