import { Command, Option } from 'commander';
import { note, warn } from './io.ts';
import type { Cadastre } from './library/methods.ts';

/** A command that calls the library, and prints what it returns. */
export class Subcommand extends Command {
  firstExample?: string;

  /** The action gets Cadastre, opened in the current folder, and then the command's arguments and options. */
  runs<Args extends unknown[]>(action: (cadastre: Cadastre, ...args: Args) => Promise<unknown>): this {
    return this.action(async (...args) => {
      const { openCadastre } = await import('./library/open.ts');
      const hasTerminal = process.stderr.isTTY && process.env.TERM !== 'dumb';
      const onProgress = hasTerminal ? (await import('./status-line.ts')).statusLine(process) : undefined;
      const listeners = { onWarning: warn, onStep: note, onProgress };
      const cadastre = await openCadastre(process.cwd(), { server: this.opts().server, ...listeners });
      try {
        // `--json` may have gone to the group above this command.
        await action(cadastre, ...([...args.slice(0, -2), this.optsWithGlobals()] as Args));
      } finally {
        await cadastre.close();
      }
    });
  }

  withOptions(options: readonly Option[]): this {
    for (const option of options) this.addOption(option);
    return this;
  }

  withServerOption(): this {
    return this.addOption(
      new Option('--server <url>', 'use the server at this URL instead of the local workspace').env('CADASTRE_SERVER'),
    );
  }

  withEngineOption(): this {
    const description = 'the engine that reads the rows; by default the one in cadastre.yaml, or duckdb';
    return this.addOption(new Option('--engine <engine>', description).choices(['duckdb', 'trino']));
  }
}

const examplesText = (examples: readonly (string | undefined)[]): string =>
  `\nExamples:\n${examples.map((example) => `  cadastre ${example}`).join('\n')}`;

/** A command with what all of them have: `--json`, and examples in its help. */
export function command(name: string, summary: string, examples: readonly string[]): Subcommand {
  const made = new Subcommand(name);
  made.firstExample = examples[0];
  return made
    .description(summary)
    .option('--json', 'print the result as one JSON value')
    .addHelpText('after', examplesText(examples));
}

/** A command that only holds others. */
export function group(name: string, summary: string, commands: readonly Subcommand[]): Command {
  const parent = new Command(name).description(summary);
  for (const child of commands) parent.addCommand(child);
  return parent.addHelpText('after', examplesText(commands.map(({ firstExample }) => firstExample)));
}
