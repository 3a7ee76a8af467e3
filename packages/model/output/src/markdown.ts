import type { Block, Cell } from './document.ts';
import { cellText, numberColumns } from './terminal.ts';

/** An underscore inside a word, as in a column's name, is not emphasis. */
function escaped(cell: Cell): string {
  return cellText(cell).replace(/[\\`*[\]<>|&~#]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, '\\$&');
}

function blockText(block: Block): string {
  if (typeof block === 'string') return escaped(block);
  if ('heading' in block) return `## ${escaped(block.heading)}`;
  if ('items' in block) return block.items.map((item) => `- ${escaped(item)}`).join('\n');
  const rule = numberColumns(block).map((isNumber) => (isNumber ? '---:' : '---'));
  const rows = [block.head.map(escaped), rule, ...block.rows.map((row) => row.map(escaped))];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function markdownText(blocks: readonly Block[]): string {
  return `${blocks.map(blockText).filter(Boolean).join('\n\n')}\n`;
}
