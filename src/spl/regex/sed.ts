/** The sed commands that `rex mode=sed` takes: `s/regex/text/flags` and `y/abc/xyz/`, one or more. */

import { LogidxError } from '../../base/errors.js';
import { compilePattern } from './index.js';
import { parseReplacement, substitute } from './substitute.js';

type Edit = (text: string) => string;

const COMMAND = /\s*([sy])([^\w\s\\])((?:\\.|(?!\2)[^\\])*)\2((?:\\.|(?!\2)[^\\])*)\2(\w*)[\s;]*/gsy;

export function compileSed(script: string): Edit {
  const commands = [...script.matchAll(COMMAND)];
  if (script === '' || commands.map(([whole]) => whole).join('') !== script)
    refuse(`"${script}" is not a sed command.`);
  const edits = commands.map(([, letter, delimiter, from, to, flags]) => {
    const escapes = new Map([
      ...Object.entries({ n: '\n', r: '\r', t: '\t', '\\': '\\', '&': '&' }),
      [delimiter, delimiter],
    ]);
    return letter === 's' ? substitution(from, to, flags, escapes) : transliteration(from, to, flags, escapes);
  });
  return (text) => edits.reduce((edited, edit) => edit(edited), text);
}

/** Compiles `s///`. The flag `g` replaces every match, a number N only the Nth, and both the Nth and later ones. */
function substitution(pcre: string, replacement: string, flags: string, escapes: ReadonlyMap<string, string>): Edit {
  if (!/^[gi]*(?:[1-9]\d*)?[gi]*$/i.test(flags))
    refuse(`"${flags}" is not a flag of sed's s: those are g, i and a number.`);
  const pattern = compilePattern(pcre, /i/i.test(flags) ? 'gi' : 'g');
  const template = parseReplacement(replacement, escapes);
  const first = Number(/\d+/.exec(flags)?.[0] ?? 1);
  const last = /g/i.test(flags) ? Number.POSITIVE_INFINITY : first;
  return (text) => substitute(text, pattern, template, first, last);
}

function transliteration(from: string, to: string, flags: string, escapes: ReadonlyMap<string, string>): Edit {
  const [before, after] = [from, to].map((list) => [
    ...list.replace(/\\(.)/gs, (_, character) => escapes.get(character) ?? character),
  ]);
  if (before.length !== after.length || !/^g?$/.test(flags))
    refuse("sed's y takes two lists of the same length, and no flags.");
  const replacements = new Map(before.map((character, i) => [character, after[i]]));
  return (text) => Array.from(text, (character) => replacements.get(character) ?? character).join('');
}

function refuse(message: string): never {
  throw new LogidxError('BAD_QUERY', {
    message,
    remedy: 'Write "s/REGEX/TEXT/g" or "y/abc/xyz/", with all three slashes.',
  });
}
