import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '@cadastre/testing';
import { startServer } from '@cadastre/testing/server';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { createProgram } from './program.ts';

const RECORDED = join(REPOSITORY, 'apps/cli/fixtures/interface.txt');

/** Each export with its members, each function with its parameters, and the fields of an exported function's parameters. */
function exportLines(entry, label) {
  const { config } = ts.readConfigFile(join(REPOSITORY, 'tsconfig.base.json'), ts.sys.readFile);
  const program = ts.createProgram([entry], ts.parseJsonConfigFileContent(config, ts.sys, REPOSITORY).options);
  const checker = program.getTypeChecker();
  const isOurs = (symbol) =>
    symbol.declarations?.some((node) => !node.getSourceFile().fileName.includes('node_modules'));
  const typeOf = (symbol) => checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const membersOf = (type) => type.getProperties().filter((member) => isOurs(member) && !member.name.startsWith('__'));
  const fieldsOf = (name, parameter) =>
    name.includes('.') ? [] : membersOf(typeOf(parameter)).map((field) => `.${field.name}`);
  const linesOf = (name, type, depth) => [
    name,
    ...[...type.getCallSignatures(), ...type.getConstructSignatures()].flatMap(({ parameters }) =>
      parameters.flatMap((one, i) => ['', ...fieldsOf(name, one)].map((field) => `${name}(${i + 1})${field}`)),
    ),
    ...(depth > 0 ? membersOf(type) : []).flatMap((member) =>
      linesOf(`${name}.${member.name}`, typeOf(member), depth - 1),
    ),
  ];
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .flatMap((alias) => {
      const { name } = alias;
      const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
      if (!isOurs(symbol)) return [name];
      const isError = name.endsWith('Error');
      const registry = name === 'connectRegistry' && typeOf(symbol).getCallSignatures()[0].getReturnType();
      return [
        ...(symbol.flags & ts.SymbolFlags.Value && !isError ? linesOf(name, typeOf(symbol), 1) : []),
        ...(symbol.flags & ts.SymbolFlags.Type
          ? linesOf(name, checker.getDeclaredTypeOfSymbol(symbol), name === 'Cadastre' ? 2 : 1)
          : []),
        ...(registry ? linesOf(`${name}()`, registry, 2) : []),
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

test("the library's page names every export, and the built library has no other", async () => {
  const page = readFileSync(join(REPOSITORY, 'docs/reference/library.md'), 'utf8');
  const pinned = readFileSync(RECORDED, 'utf8').match(/(?<=^export )\w+$/gm);
  expect(pinned.filter((name) => !new RegExp(`\`${name}[\`(]`).test(page))).toEqual([]);
  const built = Object.keys(await import(join(REPOSITORY, 'dist/index.js')));
  expect([...built, 'Cadastre', 'FilterContext'].sort()).toEqual(pinned);
});
