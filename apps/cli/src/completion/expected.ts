import type { Argument, Command, Option } from 'commander';

export interface Candidate {
  readonly value: string;
  readonly description?: string;
}

/** What may come at a place in a command line. */
export interface Expected {
  readonly candidates: readonly Candidate[];
  readonly assets?: boolean;
  readonly paths?: boolean;
  /** The flag and its equals sign, where the value is in the same word. */
  readonly prefix?: string;
}

// What a value is follows from its placeholder in the help, such as <file>.
const ASSETS = /^(assets?|entity|entities|table|targets?)$/;
const PATHS = /^(file|folder( or \w+)?|dir|path|location|inputs|scenario|json|old|new|targets?)$/;

function valuesOf({ argChoices }: Argument | Option, placeholder: string): Expected {
  const choices = argChoices ?? (placeholder.includes('|') ? placeholder.split('|') : []);
  return {
    candidates: choices.map((value) => ({ value })),
    assets: ASSETS.test(placeholder),
    paths: PATHS.test(placeholder),
  };
}

const flagValues = (option: Option): Expected => valuesOf(option, /[<[](.*)[>\]]/.exec(option.flags)?.[1] ?? '');

function flagsOf(command: Command): Expected {
  const options = command.createHelp().visibleOptions(command);
  return { candidates: options.flatMap(({ long, description }) => (long ? { value: long, description } : [])) };
}

/** What the program takes in the word that is being typed, after the words before it. */
export function expectedAfter(program: Command, before: readonly string[], typed: string): Expected {
  const isHelp = before[0] === 'help';
  let command = program;
  let pending: Option | undefined;
  let [position, takesFlags] = [0, true];
  const isFlag = (word: string): boolean => takesFlags && /^-./.test(word);
  const optionNamed = (flag?: string): Option | undefined => command.options.find(({ long }) => long === flag);

  for (const word of before.slice(Number(isHelp))) {
    const isValue = pending && (pending.required || !isFlag(word));
    pending = undefined;
    if (isValue) continue;
    if (word === '--') takesFlags = false;
    else if (isFlag(word)) {
      const option = optionNamed(word);
      if (option?.required || option?.optional) pending = option;
    } else if (command.commands.length > 0) {
      const child = command.commands.find((one) => one.name() === word);
      if (!child) return { candidates: [] };
      command = child;
    } else position++;
  }

  const startsFlag = takesFlags && typed.startsWith('-');
  if (pending && (pending.required || !startsFlag)) return flagValues(pending);
  if (startsFlag) {
    const option = typed.includes('=') ? optionNamed(typed.split('=')[0]) : undefined;
    return option ? { ...flagValues(option), prefix: `${option.long}=` } : flagsOf(command);
  }
  if (isHelp || command.commands.length > 0)
    return { candidates: command.commands.map((one) => ({ value: one.name(), description: one.description() })) };
  const { registeredArguments } = command;
  const argument = registeredArguments[position] ?? registeredArguments.find(({ variadic }) => variadic);
  return argument ? valuesOf(argument, argument.name()) : flagsOf(command);
}
