import { count, sameName } from '@cadastre/core/text';
import { strictnessOf } from '../classification.ts';
import { type Contract, SEVERITIES } from '../contract.ts';
import { deprecationOf } from '../deprecation.ts';
import { columnsText, targetText } from '../table-rules.ts';
import { type Change, deprecationChanges, fromTo, loosening, promise, wording } from './change.ts';
import { fieldChanges } from './fields.ts';
import { ruleChanges } from './rules.ts';

function freshnessChanges(before: Contract, after: Contract): Change[] {
  const [was, is] = [before.freshness, after.freshness];
  const changes: Change[] = [];
  if (was?.sla_minutes !== is?.sla_minutes) {
    const isWeaker = (is?.sla_minutes ?? Infinity) > (was?.sla_minutes ?? Infinity);
    changes.push(
      promise('freshness', isWeaker, fromTo('the freshness promise, in minutes,', was?.sla_minutes, is?.sla_minutes)),
    );
  }
  if (!was || !is) return changes;
  const [old, now] = [was.severity ?? 'critical', is.severity ?? 'critical'] as const;
  if (old !== now) {
    changes.push(
      promise(
        'freshness',
        SEVERITIES.indexOf(now) > SEVERITIES.indexOf(old),
        fromTo('the severity of freshness', old, now),
      ),
    );
  }
  const [from, to] = [before, after].map(({ fields }) => fields.find((field) => field.freshness_indicator)?.name);
  if (from !== to) changes.push(promise('freshness', true, fromTo('the column that shows freshness', from, to)));
  return changes;
}

function relationshipChanges(before: Contract, after: Contract): Change[] {
  const [was = [], is = []] = [before, after].map(({ relationships = [] }) =>
    relationships.map((one) => `${columnsText(one.source_column)} to ${targetText(one)} (${one.relationship_type})`),
  );
  return [
    ...was
      .filter((text) => !is.includes(text))
      .map((text) => promise('relationship', true, `the relationship ${text} is removed`)),
    ...is
      .filter((text) => !was.includes(text))
      .map((text) => promise('relationship', false, `the relationship ${text} is added`)),
  ];
}

/** With no retention, everything is kept. */
function retentionChanges({ retention: was }: Contract, { retention: is }: Contract): Change[] {
  const [old, now] = [was, is].map((one) => (one ? `the last ${one.last} values of ${one.column}` : 'everything'));
  if (old === now) return [];
  const isWeaker = is !== undefined && (was?.column !== is.column || is.last < was.last);
  return [{ bump: isWeaker ? 'major' : 'minor', kind: 'retention', message: fromTo('what is kept', old, now) }];
}

/** The erasures that a version declares, and the one before did not. */
export function newErasures(before: Contract, { erasures = [] }: Contract): NonNullable<Contract['erasures']> {
  return erasures.filter(({ reference }) => !before.erasures?.some((old) => old.reference === reference));
}

function governanceChanges(before: Contract, after: Contract): Change[] {
  const [was, is] = [before.classification, after.classification];
  // Which of two unusual labels is the stricter cannot be told.
  const isLooser =
    was !== undefined && !sameName(was, is ?? '') && strictnessOf(is) <= strictnessOf(was) && strictnessOf(was) > 0;
  const majors = Object.keys({ ...before.deprecatedVersions, ...after.deprecatedVersions });
  return [
    ...(isLooser
      ? [loosening('classification', fromTo('classification', was, is))]
      : wording(before, after, ['classification'])),
    ...(after.waiver && !before.waiver
      ? [loosening('waiver', `it may be less restricted than its inputs, by a waiver: ${after.waiver}`)]
      : []),
    ...deprecationChanges(deprecationOf(before), deprecationOf(after)),
    ...majors.flatMap((major) =>
      deprecationChanges(before.deprecatedVersions?.[major], after.deprecatedVersions?.[major], `version ${major}`),
    ),
    ...newErasures(before, after).map(
      ({ reference, rows }): Change => ({
        bump: 'patch',
        kind: 'erasure',
        message: `up to ${count(rows, 'row')} erased (${reference})`,
      }),
    ),
  ];
}

/** The differences between two versions of a contract. */
export function diffContracts(before: Contract, after: Contract): Change[] {
  const changes: Change[] = [];
  const [old, now] = [before, after].map(({ entity, sources }) => sources?.lakehouse?.table ?? entity);
  if (old !== now) changes.push({ bump: 'major', kind: 'renamed', message: fromTo('the name', old, now) });
  const [was, is] = [before, after].map(({ sources }) => sources?.lakehouse?.table_type ?? 'snapshot');
  if (was !== is) changes.push(promise('table-type', was === 'event', fromTo('table_type', was, is)));
  return [
    ...changes,
    ...fieldChanges(before.fields, after.fields),
    ...freshnessChanges(before, after),
    ...relationshipChanges(before, after),
    ...ruleChanges(before, after),
    ...retentionChanges(before, after),
    ...governanceChanges(before, after),
    ...wording(before, after, [
      'description',
      'owner',
      'contact',
      'status',
      'tags',
      'lineage',
      'anomalies',
      ...(old === now ? (['entity'] as const) : []),
    ]),
  ];
}
