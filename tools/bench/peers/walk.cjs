// The least that any check for changes has to do: list every folder and stat every file. With `--footers` it is the least
// that a scan has to do on one thread, which is to read the end of each file too. Nothing is parsed or stored.
const { closeSync, openSync, readdirSync, readSync, statSync } = require('node:fs');

const tail = process.argv[3] === '--footers' && Buffer.alloc(2048);
let files = 0;
function visit(path) {
  const { size } = statSync(path);
  files++;
  if (!tail) return;
  const descriptor = openSync(path, 'r');
  readSync(descriptor, tail, 0, tail.length, Math.max(0, size - tail.length));
  closeSync(descriptor);
}
function walk(folder) {
  for (const item of readdirSync(folder, { withFileTypes: true }))
    (item.isDirectory() ? walk : visit)(`${folder}/${item.name}`);
}
walk(process.argv[2]);
console.log(files);
