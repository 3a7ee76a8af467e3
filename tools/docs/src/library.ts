import { join } from 'node:path';
import type { Command } from 'commander';
import ts from 'typescript';
import { commandsBelow, fullName } from './commands.ts';
import { blocks, capitalized, code, escaped, fenced, linkTo, sentence, table } from './markdown.ts';

interface Library {
  readonly checker: ts.TypeChecker;
  /** By the name of the method that each calls, such as `dataset.addFiles`. */
  readonly commands: ReadonlyMap<string, Command>;
  /** The method under which each type of options was listed first. */
  readonly optionsShown: Map<ts.Type, string>;
}

const AS_WRITTEN =
  ts.TypeFormatFlags.NoTruncation |
  ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope |
  ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

const methodLink = (name: string): string => linkTo(name.replace('.', ''), code(name));

const commentOn = (symbol: ts.Symbol, { checker }: Library): string =>
  ts.displayPartsToString(symbol.getDocumentationComment(checker));

/** As the source has it, unless the method is of a generic interface, whose type arguments only the checker knows. */
function signatureText(signature: ts.Signature, { checker }: Library): string {
  const declaration = signature.getDeclaration();
  if (ts.isInterfaceDeclaration(declaration.parent) && declaration.parent.typeParameters)
    return checker.signatureToString(signature, undefined, AS_WRITTEN);
  const list = (nodes: readonly ts.Node[]): string => nodes.map((node) => node.getText()).join(', ');
  const { typeParameters, parameters, type } = declaration;
  return `${typeParameters ? `<${list(typeParameters)}>` : ''}(${list(parameters)}): ${type?.getText()}`;
}

/** An option with no comment of its own means what the command's flag of that name does. */
function optionsText(name: string, signature: ts.Signature, library: Library): string {
  const { checker, commands, optionsShown } = library;
  const parameter = signature.parameters.find((one) => one.name === 'options');
  if (!parameter) return '';
  const typeOf = (symbol: ts.Symbol): ts.Type => checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const options = typeOf(parameter);
  const earlier = optionsShown.get(options);
  if (earlier) return `It takes the options of ${methodLink(earlier)}.`;
  optionsShown.set(options, name);
  const rows = options.getProperties().map((option) => {
    const flag = commands.get(name)?.options.find((one) => one.attributeName() === option.name);
    return [
      code(option.name) + (option.flags & ts.SymbolFlags.Optional ? '' : ' (required)'),
      code(checker.typeToString(typeOf(option), undefined, AS_WRITTEN)),
      commentOn(option, library).replace(/\.$/, '') || capitalized(escaped(flag?.description ?? '')),
    ];
  });
  return table(['Option', 'Type', 'Meaning'], rows);
}

/**
 * The section of a function, or of an object such as `dataset` and its methods. A function with no doc comment gets
 * its command's summary.
 */
function section(name: string, symbol: ts.Symbol, library: Library): string {
  const { checker, commands } = library;
  const heading = `${name.includes('.') ? '####' : '###'} ${name}`;
  const description = commentOn(symbol, library) || sentence(escaped(commands.get(name)?.description() ?? ''));
  const examples = symbol
    .getJsDocTags(checker)
    .filter((tag) => tag.name === 'example')
    .map((tag) => fenced('ts', ts.displayPartsToString(tag.text)));
  const type = checker.getTypeOfSymbol(symbol);
  const [signature] = type.getCallSignatures();
  if (!signature) {
    const methods = type.getProperties().map((member) => section(`${name}.${member.name}`, member, library));
    return blocks(heading, description, ...examples, ...methods);
  }
  const usage = code(name + signatureText(signature, library));
  return blocks(heading, usage, description, optionsText(name, signature, library), ...examples);
}

export function libraryReference(repository: string, cli: Command): string {
  const entry = join(repository, 'apps/cli/src/index.ts');
  const { config } = ts.readConfigFile(join(repository, 'tsconfig.base.json'), ts.sys.readFile);
  const program = ts.createProgram([entry], ts.parseJsonConfigFileContent(config, ts.sys, repository).options);
  const checker = program.getTypeChecker();
  const methodName = (command: Command): string =>
    fullName(command)
      .replace(' ', '.')
      .replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
  const commands = new Map(commandsBelow(cli).map((one) => [methodName(one), one]));
  const library: Library = { checker, commands, optionsShown: new Map() };

  const module = checker.getSymbolAtLocation(program.getSourceFile(entry) as ts.SourceFile) as ts.Symbol;
  const exported = new Map(
    checker
      .getExportsOfModule(module)
      .map((one) => [one.name, one.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(one) : one]),
  );
  const members = [
    exported.get('openCadastre') as ts.Symbol,
    ...checker.getDeclaredTypeOfSymbol(exported.get('Cadastre') as ts.Symbol).getProperties(),
  ];
  return blocks(
    '## Methods',
    members.map(({ name }) => methodLink(name)).join(' ·\n'),
    ...members.map((member) => section(member.name, member, library)),
  );
}
