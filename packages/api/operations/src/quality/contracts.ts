import { diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import type { Written } from '@cadastre/contract/odcs/write';
import { indentedJson } from '@cadastre/core/json';
import * as drafts from '@cadastre/quality/draft';
import { yamlDocument, yamlText } from '@cadastre/quality/entity-text';
import * as standards from '@cadastre/quality/standards';
import { type Validation, validate as validateIn } from '@cadastre/quality/validate';
import { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { saveText } from '../save-text.ts';

export async function draftEntity(
  context: Context,
  asset: string,
  { owner, output, force }: drafts.DraftOptions = {},
): Promise<drafts.Draft> {
  const file = output === '-' ? output : context.path(output);
  return drafts.draftEntity(await context.catalog(), asset, { owner, output: file, force });
}

export async function validate(context: Context): Promise<Validation> {
  const validation = await validateIn(await context.catalog());
  for (const warning of validation.warnings) context.warn(diagnosticText(warning));
  if (validation.ok && validation.entities === 0)
    context.warn('There is no contract yet. Write one with "cadastre entity draft <asset>".');
  return validation;
}

export async function importContract(
  context: Context,
  file: string,
  { owner, output, force }: standards.ImportOptions = {},
): Promise<standards.ImportReport> {
  const workspace = context.findWorkspace() ?? new Workspace(context.folder);
  const report = await standards.importContract(workspace, context.path(file), {
    owner,
    output: context.path(output),
    force,
  });
  for (const warning of report.warnings ?? []) context.warn(warning);
  if (report.entities.length === 0 && !report.removed?.length)
    context.warn(`${file} describes no table with properties or rules, so no entity was written.`);
  return report;
}

export interface ExportOptions extends Pick<standards.ExportOptions, 'format'> {
  /** By default that of the product's package, or 1.0.0. */
  readonly contractVersion?: string;
  /** A file to write: JSON if it ends in `.json`, and otherwise YAML. */
  readonly output?: string;
}

export interface ExportedContract extends Written {
  readonly text: string;
}

export async function exportContract(
  context: Context,
  entity: string,
  { format, contractVersion: version, output }: ExportOptions = {},
): Promise<ExportedContract> {
  const { document, notCarried } = await standards.exportContract(await context.catalog(), entity, { format, version });
  const text = /\.json$/i.test(output ?? '') ? `${indentedJson(document)}\n` : yamlText(yamlDocument(document));
  if (output !== undefined) await saveText(context.path(output), [text]);
  return { document, notCarried, text };
}
