import { assetJson, assetTable } from '../asset-report.ts';
import { accountBlocks, exitFor, troubleBlocks } from '../change-report.ts';
import { command, repeatable } from '../command.ts';
import { type Common, note, report, withProgress } from '../io.ts';

interface Options extends Common {
  readonly name?: string;
  readonly owner?: string;
  readonly subject?: string;
  readonly exclude?: string[];
}

export const scan = command('scan', 'Catalogue the Parquet, CSV and Delta tables of a lake', [
  'scan /data/lake --owner platform --exclude "tmp_*"',
  'scan s3://bucket/exports/orders --name orders',
])
  .argument('<path>', 'a folder, a file or s3://bucket/prefix')
  .option('--name <name>', 'take the whole path as one asset with this name')
  .option('--owner <owner>', 'who owns what is found')
  .option('--subject <subject>', 'what the rows are about, for assets that hold parts or copies of the same rows')
  .option('--exclude <glob>', 'leave out matching files and folders; may be repeated', repeatable)
  .action(async (path: string, options: Options) => {
    const [{ scan }, { Workspace }] = await Promise.all([
      import('@cadastre/catalog/scan/scan'),
      import('@cadastre/workspace/workspace'),
    ]);
    const found = Workspace.find();
    const workspace = found ?? new Workspace(process.cwd());
    note(`Scanning ${path}`);
    const result = await withProgress((onProgress) => scan(workspace, path, { ...options, onProgress }));
    if (!found) note(`Started a workspace: ${workspace.configFile}`);
    report(options, { ...result, assets: result.assets.map(assetJson) }, () => [
      result.assets.length ? assetTable(result.assets) : 'No table was catalogued.',
      result.removed.length ? `Removed: ${result.removed.join(', ')}` : '',
      ...troubleBlocks(result),
      ...accountBlocks(result),
    ]);
    exitFor(result);
  });
