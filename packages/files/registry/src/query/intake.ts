import { sum } from '@cadastre/core/collections';
import { holds } from '@cadastre/mql/evaluate';
import { type Condition, type FilePlan, leavesOf, partsOf, type ValueTest } from '@cadastre/mql/plan';
import { didOf } from '../model.ts';
import type { FileRow } from '../store/dialect.ts';
import type { Intake, IntakeFile } from '../store/intake.ts';
import type { Resolved } from './compile.ts';

/** The tests run on the thread that answers everyone, so a large query or a pattern is left to the store. */
const MOST_STEPS = 100;

function stepsOf(test: ValueTest | undefined): number {
  if (!test || test.kind === 'compare') return 1;
  if (test.kind === 'match') return Infinity;
  return 'parts' in test ? sum(test.parts, stepsOf) : test.values.length;
}

const stepsIn = (condition: Condition): number =>
  sum(leavesOf(condition), (leaf) => stepsOf('test' in leaf ? leaf.test : undefined));

/** Infinite where whether a file is in the result depends on other files. */
function ownSteps(plan: FilePlan): number {
  if (plan.kind === 'relatives' || plan.kind === 'slice' || plan.kind === 'filter') return Infinity;
  if (plan.kind === 'where') return stepsIn(plan.condition);
  return 'values' in plan ? plan.values.length : 1;
}

/** The files of the intake that a plan finds, or nothing if that can be known only once they are stored. */
export function foundInIntake({ files }: Intake, whole: FilePlan, { datasets }: Resolved): FileRow[] | undefined {
  if (files.length === 0) return [];
  if (sum(partsOf(whole), ownSteps) > MOST_STEPS) return undefined;
  const finds = (plan: FilePlan, file: IntakeFile): boolean => {
    switch (plan.kind) {
      case 'all':
        return true;
      case 'members':
        return file.dataset !== undefined && Boolean(datasets.get(plan.selectors)?.includes(file.dataset.id));
      case 'ids':
      case 'names':
        return plan.values.includes(plan.kind === 'ids' ? file.row.fid : didOf(file.row));
      case 'union':
      case 'join':
        return plan.inputs[plan.kind === 'union' ? 'some' : 'every']((input) => finds(input, file));
      case 'minus':
        return finds(plan.input, file) && !finds(plan.right, file);
      case 'where':
        return finds(plan.input, file) && holds(plan.condition, file.row);
      case 'sort':
        return finds(plan.input, file);
      case 'relatives':
      case 'slice':
      case 'filter':
        throw new Error(`A file alone does not decide a ${plan.kind}.`);
    }
  };
  return files.filter((file) => finds(whole, file)).map(({ row }) => row);
}
