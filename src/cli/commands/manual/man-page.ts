/** Writes the man page, in roff. */

import type { CommandOutline } from './outline.js';

export function manPage([program, ...commands]: readonly CommandOutline[], version: string): string {
  return [
    `.TH LOGIDX 1 "" "logidx ${version}" "User Commands"`,
    '.ad l',
    '.nh',
    '.SH NAME',
    `logidx \\- ${roff(program.description)}`,
    '.SH SYNOPSIS',
    roff(program.usage),
    '.SH DESCRIPTION',
    ...verbatim(program.notes),
    '.SH OPTIONS',
    ...list(program.flags),
    '.SH COMMANDS',
    ...commands.flatMap(({ usage, description, arguments: own, flags, notes }) => [
      `.SS ${roff(usage)}`,
      roff(`${description[0].toUpperCase()}${description.slice(1)}.`),
      ...list([...own, ...flags.filter(({ long }) => long !== '--help')]),
      ...(notes.includes('\n') ? verbatim(notes) : notes ? ['.PP', roff(notes)] : []),
    ]),
    '.SH SEE ALSO',
    roff('"logidx help spl" lists the search commands and functions. The manual is in the docs folder of the package.'),
    '',
  ].join('\n');
}

function list(items: readonly { readonly term: string; readonly description: string }[]): string[] {
  return items.flatMap(({ term, description }) => ['.TP', `\\fB${roff(term)}\\fR`, roff(description)]);
}

const verbatim = (text: string): string[] => ['.PP', '.nf', roff(text), '.fi'];

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\e', '-': '\\-', '"': '\\(dq', "'": '\\(aq', '`': '\\(ga' };

function roff(text: string): string {
  return text.replace(/[\\"'`-]/g, (character) => ESCAPES[character]).replace(/^\./gm, '\\&.');
}
