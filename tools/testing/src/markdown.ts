/** A fenced code block, with the text between it and the block before. */
export interface Block {
  readonly language: string;
  readonly code: string;
  readonly before: string;
}

const FENCED = /^( *)(`{3,})(\w*).*\n([\s\S]*?)^\1\2$/gm;

/** A page's code blocks, and the text after the last one. */
export function blocksOf(page: string): { blocks: Block[]; after: string } {
  let end = 0;
  const blocks = [...page.matchAll(FENCED)].map(({ 0: whole, 1: indent, 3: language = '', 4: code = '', index }) => {
    const before = page.slice(end, index);
    end = index + whole.length;
    return { language, before, code: code.replace(new RegExp(`^${indent}`, 'gm'), '') };
  });
  return { blocks, after: page.slice(end) };
}

/** The targets of a page's links and pictures. */
export function linksOf(page: string): string[] {
  const prose = page.replace(FENCED, '').replace(/`[^`]*`/g, '');
  const found = prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm);
  return [...found].map(([, inline, defined = '']) => inline ?? defined);
}

/** The anchors that GitHub gives a page's headings. */
export function anchorsOf(page: string): string[] {
  const names = [...page.replace(FENCED, '').matchAll(/^#+ +(.+)/gm)].map(([, heading = '']) =>
    heading
      .replace(/\]\([^)]*\)/g, '')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return names.map((name, at) => {
    const earlier = names.slice(0, at).filter((other) => other === name).length;
    return earlier ? `${name}-${earlier}` : name;
  });
}

const QUOTED = /'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"|\\([\s\S])/g;
const TOKEN = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<placeholder><[a-z][^<>\n]*>)/,
    /(?<redirection>\d?[<>]+ *(?:&\d|[^\s;&|]+))/,
    /(?<separator>[\n;&|()])/,
    new RegExp(`(?:${QUOTED.source}|[^\\s;&|()<>])+`),
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** The words of each command in a shell script, without its redirections and variable assignments. Nothing is expanded. */
export function commandsOf(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const { 0: token, groups = {} } of script.replaceAll('\\\n', '').matchAll(TOKEN)) {
    const words = commands.at(-1) ?? [];
    if (groups.separator) commands.push([]);
    else if (!groups.comment && !groups.redirection && (words.length > 0 || !/^\w+=/.test(token)))
      words.push(token.replace(QUOTED, (_, single, double, escaped) => single ?? double ?? escaped));
  }
  return commands.filter(({ length }) => length > 0);
}
