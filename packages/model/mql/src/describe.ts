import { jsonText } from '@cadastre/core/json';
import { few } from '@cadastre/core/text';
import {
  type Condition,
  type DatasetSelector,
  type FilePlan,
  IS_NULL,
  inputsOf,
  type NameMatch,
  type Plan,
  type ValueTest,
} from './plan.ts';

function testText(subject: string, test: ValueTest): string {
  if (test === IS_NULL) return `${subject} is null`;
  if ('parts' in test) return `(${test.parts.map((part) => testText(subject, part)).join(` ${test.kind} `)})`;
  if (test.kind === 'compare') return `${subject} ${test.op} ${jsonText(test.value)}`;
  if (test.kind === 'match')
    return `${subject} ${test.negated ? 'does not match' : 'matches'} ${jsonText(test.pattern.written)}`;
  return `${subject} ${test.kind === 'one' ? 'in' : 'not in'} (${few(test.values.map(jsonText), 10)})`;
}

function conditionText(condition: Condition): string {
  if ('parts' in condition) return `(${condition.parts.map(conditionText).join(` ${condition.kind} `)})`;
  if (condition.kind === 'not') return `not (${conditionText(condition.part)})`;
  if (condition.kind === 'attribute') {
    return condition.test ? testText(condition.name, condition.test) : `${condition.name} present`;
  }
  const steps = condition.steps.map((step) => `[${step === 'each' ? 'any' : jsonText(Object.values(step)[0])}]`);
  const subject = condition.key + steps.join('');
  if (condition.kind === 'present') return `${subject} present`;
  return testText(condition.kind === 'length' ? `len(${subject})` : subject, condition.test);
}

function matchText(match: NameMatch): string {
  return 'name' in match
    ? `${match.namespace}:${match.name}`
    : `matching ${match.namespace ?? '*'}:${match.pattern?.written ?? '*'}`;
}

function selectorText({ match, subsets, having }: DatasetSelector): string {
  const below = subsets ? ` with subsets${subsets === 'all' ? ' recursively' : ''}` : '';
  return `${matchText(match)}${below}${having ? ` having ${conditionText(having)}` : ''}`;
}

function stepText(plan: FilePlan): string {
  switch (plan.kind) {
    case 'all':
      return 'all files';
    case 'members':
      return `files from ${plan.selectors.map(selectorText).join(', ')}`;
    case 'names':
    case 'ids':
      return `${plan.kind === 'ids' ? 'fids' : 'files'} ${few(plan.values, 10)}`;
    case 'relatives':
      return plan.relation;
    case 'where':
      return `where ${conditionText(plan.condition)}`;
    case 'sort':
      return `order by ${plan.keys.map(({ name, descending }) => (descending ? `${name} desc` : name)).join(', ')}`;
    case 'slice':
      return [plan.skip && `skip ${plan.skip}`, `limit ${plan.limit ?? 'none'}`].filter(Boolean).join(' ');
    case 'filter': {
      const named = Object.entries(plan.call.named).map(([name, value]) => `${name} = ${jsonText(value)}`);
      return `filter ${plan.call.name}(${[...plan.call.args.map(jsonText), ...named].join(', ')})`;
    }
    default:
      return plan.kind;
  }
}

const retiredText = (plan: FilePlan): string =>
  'includeRetired' in plan ? `, ${plan.includeRetired ? 'with' : 'without'} retired files` : '';

const linesOf = (plan: FilePlan): string[] => [
  stepText(plan) + retiredText(plan),
  ...inputsOf(plan)
    .flatMap(linesOf)
    .map((line) => `  ${line}`),
];

/** A plan as an indented tree, for people. */
export function describePlan(plan: Plan): string {
  if (plan.kind === 'files') return linesOf(plan.files).join('\n');
  if (plan.kind === 'datasets') return `datasets ${plan.selectors.map(selectorText).join(', ')}`;
  return `queries ${matchText(plan.match)}${plan.where ? ` where ${conditionText(plan.where)}` : ''}`;
}
