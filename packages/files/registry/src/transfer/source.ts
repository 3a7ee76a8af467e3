/** Records in the form that `export` writes, and where each stands in its input. */
export interface Piece {
  readonly lines: readonly string[];
  /** Line numbers, from 1. */
  readonly places?: readonly number[];
}

export interface Source {
  /** For messages. */
  readonly name: string;
  /** Names an input whose first records may change between runs. Any other is known by them. */
  readonly address?: string;
  /** It comes from a catalog, whose records are taken as they are. */
  readonly asIs?: boolean;
  /** What it had to change or leave out. Complete once the pieces have been read. */
  readonly warnings?: readonly string[];
  pieces(): AsyncIterable<Piece>;
}
