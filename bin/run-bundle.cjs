// Runs one of the programs in dist/programs.js. The build saves V8's code for what a search runs, which spares
// compiling it at every start. Under another version of Node, V8 ignores that code and compiles as usual.

const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

module.exports = (name) => {
  const filename = `${__dirname}/../dist/programs.js`;
  const cachedData = readFileSync(`${filename}.cache`);
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  // A script that comes from saved code cannot import by itself.
  const importModule = (specifier) => import(specifier.replace(/^\.\//, '../dist/'));
  script.runInThisContext()(name, require, filename, importModule);
  return script;
};
