import { InputError } from '@cadastre/core/errors';
import { identifier } from '@cadastre/lake/query/quote';

const TOKEN = /--[^\r\n]*|\/\*.*?\*\/|'[^']*'|"(?:[^"]|"")*"|\w+|\S/gs;
const QUERY = /^(select|with|values|table|show|describe|desc)$/;

/** A user's statement for Trino. Only its words are looked at: Trino parses it. */
export class Statement {
  /** In lower case, without quotes. */
  readonly words: readonly string[];
  private readonly tokens: readonly RegExpMatchArray[];
  private readonly text: string;

  constructor(sql: string) {
    const all = [...sql.matchAll(TOKEN)].filter(([token]) => !/^(--|\/\*)/.test(token));
    const last = all.at(-1);
    this.text = last?.[0] === ';' ? sql.slice(0, last.index) : sql;
    this.tokens = all;
    this.words = all.map(([token]) => token.toLowerCase().replace(/^"|"$/g, ''));
    // Trino runs one statement at a time, so the first word says what it does.
    if (!QUERY.test(this.words.find((word) => word !== '(') ?? '')) {
      throw new InputError(
        "SQL on Trino is read-only, and in Trino's dialect: give a SELECT, WITH, VALUES, TABLE, SHOW or DESCRIBE. Use --output to save a result.",
      );
    }
  }

  /** The statement with these queries standing in for tables. They take lines of their own, before the first. */
  withTables(tables: ReadonlyMap<string, string>): { sql: string; linesAdded: number } {
    const [first = '', second] = this.words;
    if (tables.size === 0 || /^(show|desc)/.test(first)) return { sql: this.text, linesAdded: 0 };
    const lead = first !== 'with' ? undefined : this.tokens[second === 'recursive' ? 1 : 0];
    const end = lead ? (lead.index ?? 0) + lead[0].length : 0;
    const queries = [...tables].map(([name, select]) => `${identifier(name)} AS (${select})`).join(', ');
    const prefix = `WITH ${lead && second === 'recursive' ? 'RECURSIVE ' : ''}${queries}${lead ? ',' : ''}\n`;
    const sql = prefix + this.text.slice(0, end).replace(/[^\n]/g, ' ') + this.text.slice(end);
    return { sql, linesAdded: prefix.split('\n').length - 1 };
  }
}
