// Turns a chunk, an ES module as esbuild prints it, into the body of a function that returns the chunk's exports.
//
// The rewriting is done by patterns and not by a parser, so the result is checked, and the build fails on anything that
// the patterns missed or matched by mistake. Every line stays where it was, so the chunk's source map still holds.

import { basename } from 'node:path';
import { Script } from 'node:vm';
import { transform } from 'esbuild';

const IMPORT = /^import (?:(\{[^}]*\}|\* as [\w$]+|[\w$]+) from )?"(.+)";$/gm;
const DYNAMIC_IMPORT = /\bimport\("([^"]+)"\)(\.atOnce\b)?/g;
const DOC_COMMENT = /^ *\/\*\*[\s\S]*?\*\/$/gm;
const EXPORT = /^export (\{[^}]*\});$/gm;

/**
 * `chunk` is an output in esbuild's metafile, with its `name` and `text`.
 * `loadOf` returns the expression that loads a chunk, given its name, or false if there is no such chunk.
 */
export async function linkChunk(chunk, loadOf) {
  const fail = (reason) => {
    throw new Error(`Cannot link ${chunk.name} (${Object.keys(chunk.inputs).join(', ')}): ${reason}.`);
  };
  const load = (from) => from.startsWith('./') && loadOf(basename(from));
  const found = { 'import-statement': 0, 'dynamic-import': 0 };
  const exported = [];
  const body = chunk.text
    .replace(IMPORT, (_, names, from) => {
      found['import-statement']++;
      const module = load(from) || `require("${from}")`;
      return names ? `const ${names.replace('* as ', '').replaceAll(' as ', ': ')} = ${module};` : `${module};`;
    })
    .replace(DYNAMIC_IMPORT, (_, from, atOnce) => {
      found['dynamic-import']++;
      if (atOnce) return load(from) || fail(`${from} is not bundled, so it cannot be loaded synchronously`);
      return load(from) ? `Promise.resolve(${load(from)})` : `importModule("${from}")`;
    })
    .replace(EXPORT, (_, names) => {
      exported.push(...[...names.matchAll(/([\w$]+)(?: as [\w$]+)?/g)].map(([, local]) => local));
      return `return ${names.replace(/([\w$]+) as ([\w$]+)/g, '$2: $1')};`;
    });

  for (const [kind, count] of Object.entries(found)) {
    const expected = chunk.imports.filter((imported) => imported.kind === kind).length;
    if (count !== expected) fail(`esbuild reports ${expected} of kind ${kind}, but the linker found ${count}`);
  }
  if (exported.length !== chunk.exports.length) fail('the linker found other exports than esbuild reports');
  const problem = syntaxErrorIn(body) ?? (await changedExportIn(body, exported));
  return problem ? fail(problem) : withoutDocComments(body);
}

/** esbuild keeps the comments on class members. They are a tenth of a pack, which every command reads and checksums. */
async function withoutDocComments(body) {
  const blanked = body.replace(DOC_COMMENT, (comment) => comment.replace(/[^\n]+/g, ''));
  // The pattern could also match inside a template literal, so the code itself must be seen to stay the same.
  const [before, after] = await Promise.all(
    [body, blanked].map((code) => transform(code, { minifyWhitespace: true }).catch(() => ({}))),
  );
  return before.code && before.code === after.code ? blanked : body;
}

/** Finds what only a module may have: `import.meta`, a top-level `await`, or an import or export that was missed. */
function syntaxErrorIn(body) {
  try {
    new Script(`"use strict"; () => {${body}\n}`);
  } catch (error) {
    return error.message;
  }
}

/**
 * An importer gets a copy of each export, so it would miss a later assignment. To find one, this declares the top-level
 * variables `const`, and reads esbuild's warnings about them, which take account of scopes.
 */
async function changedExportIn(body, exported) {
  const constants = body
    .replace(/^var ([\w$, ]+);$/gm, (_, names) => `var ${names.replace(/[\w$]+/g, '$& = 0')};`)
    .replace(/^var /gm, 'const ');
  const { warnings } = await transform(constants, { logLimit: 0 });
  const changed = warnings
    .filter(({ id }) => id === 'assign-to-constant')
    .map(({ location: { lineText, column, length } }) => lineText.slice(column, column + length))
    .find((name) => exported.includes(name));
  return changed && `the exported variable ${changed} changes, but other chunks get only a copy of it`;
}
