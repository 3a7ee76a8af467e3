import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { Command, Option } from 'commander';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { commandsReference } from './commands.ts';
import { GENERATED_FILES, generate, REPOSITORY } from './generate.ts';
import { configJsonSchema, describedSchema, entityJsonSchema } from './json-schemas.ts';
import { keysReference } from './keys.ts';
import { withGeneratedPart } from './markdown.ts';

const read = (file) => readFileSync(join(REPOSITORY, file), 'utf8');

test.each(GENERATED_FILES)('%s is what the code says', (file) => {
  expect(read(file), `${file} is out of date. Run \`npm run docs\``).toBe(generate(file));
});

test.each([
  ['entities/subscribers.yaml', entityJsonSchema, 'docs/reference/entity-files.md'],
  ['cadastre.yaml', configJsonSchema, 'docs/reference/configuration.md'],
])("the JSON Schema takes %s and the page's first example, and refuses an unknown key", (file, schema, page) => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(schema());
  for (const text of [read(file), /```yaml\n(.*?)```/s.exec(read(page))[1]])
    expect([isValid(parse(text)), isValid({ ...parse(text), mistyped: 1 })]).toEqual([true, false]);
});

test('a key with no description is refused at any depth, and so is a description with no key', () => {
  const inner = z.union([z.string(), z.object({ a: z.string(), b: z.string().describe('B') })]);
  const schema = z.object({ list: z.array(inner), map: z.record(z.string(), inner) });
  expect(() => describedSchema(schema, 'texts.ts', { list: 'L', map: 'M', gone: 'G' })).toThrow(
    `list[].a has no description.
map.<name>.a has no description.
gone is described, but is not a key.
Edit texts.ts, and run \`npm run docs\`.`,
  );
});

test("a key's row has its type, limits, default and meaning", () => {
  const text = z.string();
  const schema = z.object({
    port: z.int().min(1).max(9000).default(80),
    tls: z.object({ cert: text, key: text.optional() }),
  });
  const descriptions = { port: 'A | B', tls: 'TLS', 'tls.cert': 'C', 'tls.key': 'K. By default, the certificate' };
  const page = keysReference(describedSchema(schema, '', descriptions));
  expect(page.split('\n').filter((line) => line.includes('`'))).toEqual([
    '| `port` | integer from 1 up to 9,000 | `80` | A \\| B |',
    '| [`tls`](#tls) | mapping | Required | TLS |',
    '| `cert` | text | Required | C |',
    '| `key` | text | The certificate | K |',
  ]);
});

test("a subcommand's section has its arguments, flags, defaults and examples, with nothing taken for markup", () => {
  const program = new Command('cadastre');
  program
    .command('file')
    .command('add')
    .description('Add <name>')
    .argument('<path>', 'such as *.csv')
    .addOption(new Option('--mode <mode>', 'how').choices(['a', 'b']).default('a'))
    .addHelpText('after', '\nExamples:\n  cadastre file add x');
  expect(commandsReference(program).split('### file add\n\n')[1]).toBe(`\`cadastre file add [options] <path>\`

Add \\<name>.

| Argument or flag | Meaning |
| --- | --- |
| \`path\` | such as \\*.csv |
| \`--mode <mode>\` | how (choices: "a", "b", default: "a") |

\`\`\`sh
cadastre file add x
\`\`\``);
});

test('a page that has lost its markers is refused', () => {
  expect(() => withGeneratedPart('page.md', '# Page', 'new')).toThrow('page.md needs these two lines');
});
