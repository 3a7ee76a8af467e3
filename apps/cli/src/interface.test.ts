import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '@cadastre/testing';
import { startServer } from '@cadastre/testing/server';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { createProgram } from './program.ts';

const RECORDED = join(REPOSITORY, 'apps/cli/fixtures/interface.txt');

/** Each export, with the names of its parameters, and the public members of each class and type. */
function exportLines(entry, label) {
  const { config } = ts.readConfigFile(join(REPOSITORY, 'tsconfig.base.json'), ts.sys.readFile);
  const program = ts.createProgram([entry], ts.parseJsonConfigFileContent(config, ts.sys, REPOSITORY).options);
  const checker = program.getTypeChecker();
  const isOurs = (symbol) =>
    symbol.declarations?.some(
      (node) =>
        !node.getSourceFile().fileName.includes('node_modules') &&
        !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier),
    );
  const linesOf = (name, type, depth) => {
    const plain = checker.getNonNullableType(type);
    const signatures = [...plain.getCallSignatures(), ...plain.getConstructSignatures()];
    const parameters = signatures.flatMap((signature) =>
      signature.parameters.flatMap((one, i) =>
        linesOf(`${name}(${i + 1})`, checker.getTypeOfSymbol(one), Math.min(depth, 1) - Number(isExported(one))),
      ),
    );
    const members =
      depth > 0 ? plain.getProperties().filter((member) => isOurs(member) && !member.name.startsWith('__')) : [];
    return [
      name,
      ...(depth >= 0 ? parameters : []),
      ...members.flatMap((member) =>
        linesOf(`${name}.${member.name}`, checker.getTypeOfSymbol(member), name === 'RegistryApi' ? 1 : 0),
      ),
    ];
  };
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));
  const names = new Set(exported.map(({ name }) => name));
  function isExported(parameter) {
    const type = checker.getNonNullableType(checker.getTypeOfSymbol(parameter));
    return names.has((type.aliasSymbol ?? type.symbol)?.name);
  }
  return exported
    .flatMap((alias) => {
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      if (!isOurs(symbol)) return [alias.name];
      return [
        ...(symbol.flags & ts.SymbolFlags.Value ? linesOf(alias.name, checker.getTypeOfSymbol(symbol), 1) : []),
        ...(symbol.flags & ts.SymbolFlags.Type ? linesOf(alias.name, checker.getDeclaredTypeOfSymbol(symbol), 1) : []),
      ];
    })
    .map((line) => `${label} ${line}`);
}

function commandLines(command, path = 'command') {
  return command.commands.flatMap((child) => {
    const name = `${path} ${child.name()}`;
    const flags = child.options.flatMap(({ long, required, argChoices }) =>
      (argChoices ?? [required ? '…' : '']).map((value) => `${name} ${long} ${value}`.trim()),
    );
    return [
      name,
      ...child.registeredArguments.map((_, i) => `${name} (${i + 1})`),
      ...flags,
      ...commandLines(child, name),
    ];
  });
}

async function routeLines() {
  const lines = [];
  const watch = ({ fastify }) =>
    fastify.addHook('onRoute', ({ method, url, schema }) => {
      const fields = ['querystring', 'body'].flatMap((part) =>
        Object.keys(schema?.[part]?.shape ?? {}).map((field) => ` ${part}.${field}`),
      );
      for (const verb of [method].flat())
        if (verb !== 'HEAD') lines.push(...['', ...fields].map((field) => `route ${verb} ${url}${field}`));
    });
  subscribe('fastify.initialization', watch);
  await startServer();
  unsubscribe('fastify.initialization', watch);
  // The files of the web app and of the API's page are theirs to change.
  return lines.filter((line) => !/ \/(static|api\/docs)\//.test(line));
}

test('the exports, commands, flags and routes that were released are all still there', async () => {
  const current = new Set([
    ...exportLines(join(REPOSITORY, 'apps/cli/src/index.ts'), 'export'),
    ...exportLines(join(REPOSITORY, 'packages/mesh/reader/src/index.ts'), 'reader'),
    ...commandLines(createProgram()),
    ...(await routeLines()),
  ]);
  const recorded = new Set(readFileSync(RECORDED, 'utf8').split('\n').filter(Boolean));
  expect(
    [...recorded].filter((line) => !current.has(line)),
    'These are promised to users, and must stay',
  ).toEqual([]);
  if (process.env.RECORD_INTERFACE) writeFileSync(RECORDED, `${[...current].sort().join('\n')}\n`);
  else
    expect(
      [...current].filter((line) => !recorded.has(line)),
      'To promise these too, run with RECORD_INTERFACE=1',
    ).toEqual([]);
});
