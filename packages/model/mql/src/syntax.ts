import type { Span } from './error.ts';

// A query as it is written. `plan.ts` has what it means.

interface Node<Kind extends string> {
  readonly kind: Kind;
  readonly span: Span;
}

/** A string's text still has its backslashes, whose meaning depends on what it is compared with. */
export type Word = Node<'string' | 'bare'> & { readonly text: string };
export type Constant = Word | (Node<'date' | 'datetime'> & { readonly args: readonly Word[] });

export interface Argument {
  readonly name?: string;
  readonly value: Constant;
}

export type Key = Node<'key'> & { readonly name: string; readonly isQuoted: boolean };
export type Subscript = { readonly quantifier: 'any' | 'all' } | { readonly index: number } | { readonly member: Word };
export type Subject = Node<'value' | 'length'> & { readonly key: Key; readonly steps: readonly Subscript[] };

export type Operator = '=' | '==' | '!=' | '!==' | '<>' | '<' | '<=' | '>' | '>=' | '~' | '~*' | '!~' | '!~*';

export type Test = Node<'test'> & { readonly subject: Subject; readonly negated: boolean } & (
    | { readonly op: Operator | 'like' | 'has'; readonly value: Constant }
    | { readonly op: 'set'; readonly values: readonly Constant[] }
    | { readonly op: 'range'; readonly low: Constant; readonly high: Constant }
    | { readonly op: 'present' }
    | { readonly op: 'null' }
  );

export type Expression =
  | Test
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Expression[] }
  | { readonly kind: 'not'; readonly test: Expression };

export type Name<Kind extends string = 'name'> = Node<Kind> & {
  readonly namespace: string | null;
  readonly name: string;
};

export type Match = Name<'exact' | 'glob' | 'regexp'>;

export interface Selector {
  readonly match: Match;
  readonly subsets: 'direct' | 'all' | null;
  readonly having: Expression | null;
}

export type Relation = 'parents' | 'children' | 'ancestors' | 'descendants';

interface Over<Kind extends string> extends Node<Kind> {
  readonly input: Query;
}

export type Query =
  | Node<'all'>
  | (Node<'members' | 'datasets'> & { readonly selectors: readonly Selector[] })
  | (Node<'queries'> & { readonly match: Match | null; readonly where: Expression | null })
  | (Node<'names'> & { readonly names: readonly Name[] })
  | (Node<'ids'> & { readonly ids: readonly string[] })
  | (Node<'named'> & { readonly name: Name; readonly values: readonly Required<Argument>[] })
  | (Node<'union' | 'join'> & { readonly inputs: readonly Query[] })
  | (Node<'filter'> & { readonly name: Word; readonly args: readonly Argument[]; readonly inputs: readonly Query[] })
  | (Over<'with'> & { readonly values: readonly Required<Argument>[] })
  | (Over<'relatives'> & { readonly relation: Relation })
  | (Over<'minus'> & { readonly right: Query })
  | (Over<'where'> & { readonly test: Expression })
  | (Over<'limit' | 'skip'> & { readonly count: number })
  | (Over<'order'> & { readonly keys: readonly { readonly key: Key; readonly descending: boolean }[] });
