/** What a query may hold. The terms and the nesting count those of the named queries in it. */
export const QUERY_LIMITS = {
  characters: 1_000_000,
  /** Tests and subqueries. The items of a list are not counted. */
  terms: 1000,
  nesting: 50,
  /** Sets of files that a store must intersect or subtract, after it has merged those that it can. */
  joins: 100,
  subscripts: 5,
  patternCharacters: 2000,
} as const;
