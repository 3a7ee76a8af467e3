import type { Command } from 'commander';
import { blocks, code, escaped, fenced, linkTo, sentence, table } from './markdown.ts';

/** Every command below this one, each followed by its subcommands. */
export const commandsBelow = ({ commands }: Command): Command[] =>
  commands.flatMap((child) => [child, ...commandsBelow(child)]);

/** As it is typed after `cadastre`, such as `file declare`. */
export const fullName = (command: Command): string =>
  command.parent?.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();

/** The examples and notes that end a command's help. Commander gives them only by printing them. */
function closingText(command: Command): string {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const paragraphs = help
    .replace(command.helpInformation(), '')
    .trim()
    .split(/\n{2,}/);
  return blocks(
    ...paragraphs.map((paragraph) => {
      if (paragraph.startsWith('Examples:\n'))
        return fenced('sh', paragraph.replace(/^.*\n/, '').replace(/^ {2}/gm, ''));
      return /^ /m.test(paragraph) ? fenced('text', paragraph) : escaped(paragraph);
    }),
  );
}

const summaryTable = (commands: readonly Command[]): string =>
  table(
    ['Command', 'What it does'],
    commands.map((one) => [linkTo(fullName(one), code(fullName(one))), escaped(one.description())]),
  );

function section(command: Command): string {
  const name = fullName(command);
  const heading = `${command.parent?.parent ? '###' : '##'} ${name}`;
  const description = sentence(escaped(command.description()));
  const help = command.createHelp();
  const inputs = [
    ...help.visibleArguments(command).map((one) => [code(one.name()), escaped(help.argumentDescription(one))]),
    ...command.options
      .filter(({ hidden, long }) => !hidden && long !== '--json')
      .map((one) => [code(one.flags), escaped(help.optionDescription(one))]),
  ];
  // A group's examples are those of its subcommands, which follow it.
  if (command.commands.length && !inputs.length) return blocks(heading, description, summaryTable(command.commands));
  return blocks(
    heading,
    code(`cadastre ${name} ${command.usage()}`),
    description,
    table(['Argument or flag', 'Meaning'], inputs),
    closingText(command),
  );
}

export function commandsReference(program: Command): string {
  return blocks(summaryTable(program.commands), ...commandsBelow(program).map(section));
}
