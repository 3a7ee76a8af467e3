const { execSync } = require('node:child_process');
const { createJiti } = require('jiti');

module.exports = async function unit(tree, { name, owner }) {
  const { scaffold } = await createJiti(__filename).import('@cadastre/product/init/scaffold');
  const folder = `unit-${String(name).replace(/^unit-/, '')}`;
  const files = scaffold({ name: `@cadastre/${folder}`, owner, inRepository: true });
  if (tree.exists(`packages/units/${folder}/package.json`))
    throw new Error(`packages/units/${folder} is there already. Choose another name.`);
  for (const [path, content] of Object.entries(files)) tree.write(`packages/units/${folder}/${path}`, content);
  // `npm ci` refuses a lockfile that lacks a workspace.
  return () =>
    execSync('npm install --ignore-scripts --no-audit --no-fund', { cwd: tree.root, stdio: ['ignore', 2, 2] });
};
