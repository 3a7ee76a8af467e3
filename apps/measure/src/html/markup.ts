import type { Block, Cell, ReportTable } from '@cadastre/output/document';
import { cellText, numberColumns } from '@cadastre/output/terminal';

export function escaped(cell: Cell): string {
  return cellText(cell).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function tableHtml(table: ReportTable): string {
  const isNumber = numberColumns(table);
  const row = (cells: readonly Cell[], tag: string): string =>
    `<tr>${table.head.map((_, i) => `<${tag}${isNumber[i] ? ' class="number"' : ''}>${escaped(cells[i])}</${tag}>`).join('')}</tr>`;
  const body = table.rows.map((cells) => row(cells, 'td')).join('\n');
  return `<div class="scroll"><table><thead>${row(table.head, 'th')}</thead><tbody>${body}</tbody></table></div>`;
}

function blockHtml(block: Block): string {
  if (typeof block === 'string') return block && `<p>${escaped(block)}</p>`;
  if ('heading' in block) return `<h2>${escaped(block.heading)}</h2>`;
  if ('items' in block) return `<ul>${block.items.map((item) => `<li>${escaped(item)}</li>`).join('')}</ul>`;
  return tableHtml(block);
}

export function blocksHtml(blocks: readonly Block[]): string {
  return blocks.map(blockHtml).filter(Boolean).join('\n');
}

const SERIES = 8;

/** The class that gives a series its colour. */
export const seriesClass = (index: number): string => `s${index % SERIES}`;

export function figureHtml(caption: string, series: readonly string[], chart: string): string {
  const legend = series.map((name, i) => `<span><i class="${seriesClass(i)}"></i>${escaped(name)}</span>`);
  return `<figure><figcaption>${escaped(caption)}</figcaption><div class="legend">${legend.join('')}</div>${chart}</figure>`;
}
