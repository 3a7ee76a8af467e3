import { type Command, Help } from 'commander';
import { print } from './io.ts';

export type Groups = Readonly<Record<string, readonly Command[]>>;

const FIRST_STEPS = ['scan /data/lake', 'list', 'serve'];

/** One line for each task, so that all the commands fit on a screen of 24 lines. */
function overview(program: Command, groups: Groups): string {
  const width = Math.max(...Object.keys(groups).map(({ length }) => length));
  const tasks = Object.entries(groups).map(
    ([task, commands]) => `  ${task.padEnd(width)}  ${commands.map((one) => one.name()).join(', ')}`,
  );
  return `Usage: cadastre <command> [options]

${program.description()}

${tasks.join('\n')}

To start:  ${FIRST_STEPS.map((step) => `cadastre ${step}`).join('  ·  ')}

"cadastre help" says what each command does, and "cadastre <command> --help"
gives its options and examples. All take --json. --version gives the version.
`;
}

/** Makes `--help` the overview, and adds `help`, which has a line for each command. */
export function addHelp(program: Command, groups: Groups): void {
  program.configureHelp({
    formatHelp: (command, helper) =>
      command === program ? overview(program, groups) : Help.prototype.formatHelp.call(helper, command, helper),
  });
  program
    .command('help', { hidden: true })
    .description('Say what each command does, or how one is used')
    .argument('[command...]', 'the command to explain; without one, all commands are listed')
    .addHelpText('after', '\nExamples:\n  cadastre help file declare')
    .action((names: string[]) => {
      if (names.length) return void program.parse([...names, '--help'], { from: 'user' });
      const sections = Object.entries(groups).map(
        ([task, commands]) =>
          `${task}\n${commands.map((one) => `  ${one.name().padEnd(12)} ${one.description()}\n`).join('')}`,
      );
      print(sections.join('\n'));
    });
}
