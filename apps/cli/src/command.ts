import { Command, InvalidArgumentError } from 'commander';

/** A command with what all of them have: `--json`, and examples in its help. */
export function command(name: string, summary: string, examples: readonly string[]): Command {
  return new Command(name)
    .description(summary)
    .option('--json', 'print one JSON value')
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  cadastre ${example}`).join('\n')}`);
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
