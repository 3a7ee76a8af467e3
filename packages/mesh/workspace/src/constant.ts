import { grouped } from '@cadastre/core/text';
import { ASSUMED_FILE_CONSTANT, type Constant } from '@cadastre/cost/price';
import { withLock } from '@cadastre/system/lock';
import { editConfig, readConfig } from './config.ts';
import type { Config } from './settings/schema.ts';
import { CONFIG_FILE, type Workspace } from './workspace.ts';

export type SavedCalibration = NonNullable<Config['calibration']>;

export function assumed(fileConstant: number, constantOrigin: string): Constant {
  return { fileConstant, constantBasis: 'assumed', constantOrigin };
}

/** The workspace's file constant. One that was typed in overrides one that was measured. */
export function constantOf(workspace: Workspace | undefined): Constant {
  const { fileConstant, calibration }: Partial<Config> = workspace ? readConfig(workspace) : {};
  if (fileConstant !== undefined) return assumed(fileConstant, `set in ${CONFIG_FILE}`);
  if (!calibration) return assumed(ASSUMED_FILE_CONSTANT, 'the default; "cadastre calibrate" measures it');
  const { constant, low, high, storage, on } = calibration;
  return {
    fileConstant: constant,
    constantBasis: 'measured',
    constantOrigin: `${storage}, ${on}, from ${grouped(low)} to ${grouped(high)}`,
  };
}

/** Makes a measured constant the workspace's own, in place of any that was typed in. */
export function saveCalibration(workspace: Workspace, calibration: SavedCalibration): Promise<void> {
  return withLock(workspace.statePath(), () =>
    editConfig(workspace, (document) => {
      document.delete('fileConstant');
      document.set('calibration', document.createNode(calibration));
    }),
  );
}
