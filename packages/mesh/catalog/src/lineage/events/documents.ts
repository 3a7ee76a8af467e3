/** Where a workspace's lineage records are kept, as texts by id. A change is stored for good before it resolves. */
export interface Documents {
  /** By id, a text that changes when the document does. */
  revisions(): Promise<Map<string, string>>;
  /** Leaves out those that have gone. */
  read(ids: readonly string[]): AsyncIterable<readonly [id: string, text: string]>;
  /** No other process writes between the reading and the writing. */
  update(id: string, change: (text: string | undefined) => string): Promise<void>;
  replaceAll(texts: ReadonlyMap<string, string>): Promise<void>;
  /** For messages. */
  placeOf(id: string): string;
}
