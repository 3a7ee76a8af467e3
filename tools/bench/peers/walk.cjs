// The least that any check for changes has to do: list every folder and stat every file.
const { readdirSync, statSync } = require('node:fs');

let files = 0;
function walk(folder) {
  for (const item of readdirSync(folder, { withFileTypes: true })) {
    const path = `${folder}/${item.name}`;
    if (item.isDirectory()) walk(path);
    else files += Number(statSync(path).size >= 0);
  }
}
walk(process.argv[2]);
console.log(files);
