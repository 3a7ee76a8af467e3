import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REPOSITORY } from '@cadastre/testing';
import { anchorsOf, blocksOf, commandsOf, linksOf } from '@cadastre/testing/markdown';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { createProgram } from './program.ts';

const read = (page) => readFileSync(join(REPOSITORY, page), 'utf8');
const pagesAt = (...patterns) => globSync(patterns, { cwd: REPOSITORY }).sort();
const MANUAL = pagesAt('README.md', 'docs/**/*.md');

function linksFrom(page) {
  return linksOf(read(page))
    .filter((link) => !/^[a-z]+:/.test(link))
    .map((link) => {
      const [path, anchor] = decodeURIComponent(link).split('#');
      return { page, link, anchor, target: path ? join(dirname(page), path) : page };
    });
}

const resolves = ({ target, anchor }) =>
  existsSync(join(REPOSITORY, target)) && (anchor === undefined || anchorsOf(read(target)).includes(anchor));

/** Gives the parser's complaint about a command line, and runs no command. */
function complaintAbout(args) {
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
    return command;
  };
  try {
    disarm(createProgram()).parse(args, { from: 'user' });
  } catch (error) {
    if (error.exitCode !== 0) return error.message;
  }
}

const cadastreLinesOf = (text) =>
  blocksOf(text)
    .blocks.filter(({ language }) => language === 'sh')
    .flatMap(({ code }) => commandsOf(code))
    .map((words) => (words[0] === 'npx' ? words.slice(1) : words))
    .filter(([program]) => program === 'cadastre');

test('every relative link leads to a file, and to a heading if it names one', () => {
  const links = [...MANUAL, ...pagesAt('.changeset/*.md')].flatMap(linksFrom);
  expect(links.length).toBeGreaterThan(MANUAL.length);
  expect(links.filter((link) => !resolves(link)).map(({ page, link }) => `${page}: ${link}`)).toEqual([]);
});

test('every page that a changeset names exists', () => {
  const named = pagesAt('.changeset/*.md').flatMap((page) =>
    (read(page).match(/docs\/[\w/-]+\.md/g) ?? []).map((target) => ({ page, target })),
  );
  expect(named.filter((link) => !resolves(link)).map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
});

test('the index lists every page', () => {
  const listed = ['README.md', 'docs/README.md', ...linksFrom('docs/README.md').map(({ target }) => target)];
  expect(MANUAL.filter((page) => !listed.includes(page))).toEqual([]);
});

test('every cadastre line names a real command, with real flags', () => {
  const lines = MANUAL.flatMap((page) => cadastreLinesOf(read(page)).map((words) => ({ page, words })));
  expect(lines.length).toBeGreaterThan(MANUAL.length);
  const wrong = lines.flatMap(({ page, words }) => {
    const complaint = complaintAbout(words.slice(1));
    return complaint ? [`${page}: ${words.join(' ')}: ${complaint}`] : [];
  });
  expect(wrong).toEqual([]);
});

test('a wrong line is noticed wherever it stands in a script', () => {
  const script = `cadastre lsit # cadastre list
    cd a && TZ=UTC npx cadastre sql "SELECT 1; # no
      comment" \\
      --formt csv > out.csv
    echo a | cadastre entity draft
    cadastre sql 'FROM t' --format xml
    cadastre find 'total>=10' --all 2>&1 < in.txt`;
  expect(cadastreLinesOf(`\`\`\`sh\n${script}\n\`\`\`\n`).map((words) => complaintAbout(words.slice(1)))).toEqual([
    expect.stringContaining("unknown command 'lsit'"),
    expect.stringContaining("unknown option '--formt'"),
    expect.stringContaining('missing required argument'),
    expect.stringContaining("'xml' is invalid"),
    undefined,
  ]);
});
