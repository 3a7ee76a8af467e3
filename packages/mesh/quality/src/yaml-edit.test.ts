import { Dice } from '@cadastre/testing/dice';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { EditableYaml } from './yaml-edit.ts';

const keyOf = (item) => String(item?.name ?? item);
const edited = (text, change) => {
  const yaml = new EditableYaml('x.yaml', text);
  return yaml.with({ ...yaml.data, ...change(yaml.data) }, keyOf);
};

test('only the lines that change are touched, and no comment is lost', () => {
  const text = `# top
owner:    a   # why
codes: [ 007, 9007199254740993 ]
fields:
- name: a # first
  sql: |
    # no comment
    SELECT 1
  # about b
- { name: b,   unique: true }
- name: c
  unique: true # checked
# end
`;
  const change = ({ codes, fields: [a, b] }) => ({
    owner: 'b',
    codes: [...codes, 1],
    fields: [{ name: a.name, sql: 'x\ny' }, b, { name: 'd' }],
  });
  const wanted = `# top
owner: b # why
codes: [007, 9007199254740993, 1]
fields:
- name: a # first
  sql: |-
    x
    y
  # about b
- { name: b,   unique: true }
# checked
- name: d
# end
`;
  expect(edited(text, change)).toBe(wanted);
  expect(edited(text.replaceAll('\n', '\r\n'), change)).toBe(wanted.replaceAll('\n', '\r\n'));
});

test('an alias is written out, and a change that would reach others through an anchor is refused', () => {
  const text = 'a: &x\n  n: 1\nb: *x\n';
  expect(edited(text, () => ({ b: { n: 2 } }))).toBe('a: &x\n  n: 1\nb:\n  "n": 2\n');
  expect(edited(text, () => ({ a: { n: 2 } }))).toBeUndefined();
});

test('any change to generated documents gives the new data and keeps every comment', () => {
  const dice = new Dice(7);
  const scalar = () =>
    dice.pick(['a', 'x: y', '# not one', 'two\n- lines\n', ' lead\nin', 'end\n\n', '', 1, true, 'no']);
  const some = (keys) => keys.filter(() => !dice.oneIn(3));
  const value = (depth) => {
    if (depth === 0 || dice.oneIn(4)) return scalar();
    if (dice.oneIn(2)) return Object.fromEntries(some(['k', 'l', 'm']).map((key) => [key, value(depth - 1)]));
    return some(['p', 'q']).map((name) => (dice.oneIn(3) ? name : { k: value(depth - 1), name }));
  };
  const changed = (one, depth) => {
    if (typeof one !== 'object' || dice.oneIn(6)) return dice.oneIn(2) ? one : value(0);
    if (Array.isArray(one))
      return [...some(one).map((item) => (item.name ? { name: item.name, l: value(1) } : item)), ...some(['r'])];
    return {
      ...Object.fromEntries(some(Object.keys(one)).map((key) => [key, changed(one[key], depth - 1)])),
      z: value(1),
    };
  };
  for (let round = 0; round < 300; round++) {
    const from = { a: value(3), b: value(3) };
    const to = { a: changed(from.a, 3), b: changed(from.b, 3) };
    let comments = 0;
    const text = stringify(from, { indent: dice.pick([2, 4]), indentSeq: dice.oneIn(2) }).replace(
      /: (a|1|true)$/gm,
      (line) => `${line} # comment ${comments++}`,
    );
    const result = new EditableYaml('x.yaml', text).with(to, keyOf);
    expect(result && parse(result), `${text}\n${JSON.stringify(to)}`).toEqual(to);
    expect(result.match(/# comment/g)?.length ?? 0).toBe(comments);
  }
});
