/** Writes log text into Markdown so that it stays text: no link, image, tag or table cell comes of it. */

import { printable } from '../base/text.js';

/** An underscore before a letter ends no emphasis, so `_time` and `duration_ms` are left as they are. */
const ACTIVE = /[\\`*[\]|~$]|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=\bwww)\./giu;
const ENTITIES: Readonly<Record<string, string>> = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };

/** For one line, or one cell of a table. */
export function markdownText(text: string): string {
  return printable(text.replaceAll('\r\n', '\n'))
    .replace(ACTIVE, '\\$&')
    .replace(/[<>]|&(?=#?\w+;)/g, (character) => ENTITIES[character])
    .replaceAll('\n', '<br>');
}

/** The fence is longer than any run of backticks in the text. */
export function markdownCode(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${printable(text)}\n${fence}`;
}
