import { Command, InvalidArgumentError } from 'commander';

const firstExamples = new WeakMap<Command, string | undefined>();

/** A command with what all of them have: `--json`, and examples in its help. */
export function command(name: string, summary: string, examples: readonly string[]): Command {
  const made = new Command(name);
  firstExamples.set(made, examples[0]);
  return made
    .description(summary)
    .option('--json', 'print one JSON value')
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  cadastre ${example}`).join('\n')}`);
}

/** A command that only holds others. */
export function group(name: string, summary: string, commands: readonly Command[]): Command {
  const parent = new Command(name).description(summary);
  for (const child of commands) parent.addCommand(child);
  return parent.addHelpText(
    'after',
    `\nExamples:\n${commands.map((child) => `  cadastre ${firstExamples.get(child)}`).join('\n')}`,
  );
}

/** For an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** For an option that takes a list with commas, and may be given several times. */
export function commaList(value: string, earlier: readonly string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((item) => item.trim())
      .filter(Boolean),
  ];
}

export function positiveNumber(value: string): number {
  const number = Number(value);
  if (!(number > 0 && Number.isFinite(number))) throw new InvalidArgumentError('Give a number above 0.');
  return number;
}
