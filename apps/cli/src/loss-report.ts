import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { groupBy } from '@cadastre/core/collections';
import { few } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';

/** Everything that was not carried over, with one line for a key that is lost in many places for one reason. */
export function lossBlocks(losses: readonly Diagnostic[]): Block[] {
  const keyOf = ({ path }: Diagnostic): string => path.replace(/\[\d+\]/g, '[]');
  const groups = groupBy(losses, (loss) => JSON.stringify([loss.file, keyOf(loss), loss.message]));
  const byFile = groupBy(groups.values(), ([{ file }]) => file);
  return [...byFile].map(([file, own]) => ({
    items: [
      `Not carried over from ${file}:`,
      ...own.map((group) => {
        const [first] = group;
        const lines = group.flatMap(({ line }) => (line === null ? [] : String(line)));
        const where = lines.length ? ` (line${lines.length > 1 ? 's' : ''} ${few(lines, 3)})` : '';
        return `  ${group.length > 1 ? keyOf(first) : first.path}${where}: ${first.message}`;
      }),
    ],
  }));
}
