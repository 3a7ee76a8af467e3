import { sum } from '@cadastre/core/collections';

/** How many leases hold each copy. */
const holders = new Map<string, number>();

export const isLeased = (path: string): boolean => holders.has(path);

/** The cached copies that one query has been promised. They are not evicted until it releases them. */
export class Lease {
  private readonly held = new Map<string, number>();

  /** The bytes that it would hold with these copies too. */
  bytesWith(copies: ReadonlyMap<string, number>): number {
    return sum(new Map([...this.held, ...copies]).values(), (bytes) => bytes);
  }

  hold(copies: ReadonlyMap<string, number>): void {
    for (const [path, bytes] of copies) {
      if (!this.held.has(path)) holders.set(path, (holders.get(path) ?? 0) + 1);
      this.held.set(path, bytes);
    }
  }

  /** It can be used again afterwards. */
  release(): void {
    for (const path of this.held.keys()) {
      const others = (holders.get(path) ?? 1) - 1;
      if (others > 0) holders.set(path, others);
      else holders.delete(path);
    }
    this.held.clear();
  }
}

export async function withLease<T>(action: (lease: Lease) => Promise<T>): Promise<T> {
  const lease = new Lease();
  try {
    return await action(lease);
  } finally {
    lease.release();
  }
}
