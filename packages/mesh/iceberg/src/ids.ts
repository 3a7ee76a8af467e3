import { createHash } from 'node:crypto';

export const digestOf = (content: string | Uint8Array): Buffer => createHash('sha256').update(content).digest();

/**
 * Gives out ids that follow from what they stand for. A column thus keeps its id while others come and go, and on every
 * server, with nothing stored.
 */
export class StableIds {
  private readonly given = new Map<string, number>();
  private readonly taken: Set<number>;

  constructor(
    private readonly lowest: number,
    private readonly count: number,
    reserved: Iterable<number> = [],
  ) {
    this.taken = new Set(reserved);
  }

  of(subject: string): number {
    let id = this.given.get(subject);
    if (id !== undefined) return id;
    id = this.lowest + (digestOf(subject).readUInt32BE() % this.count);
    while (this.taken.has(id)) id++;
    this.taken.add(id);
    this.given.set(subject, id);
    return id;
  }

  get highest(): number {
    return [...this.taken].reduce((most, id) => Math.max(most, id), this.lowest - 1);
  }
}
