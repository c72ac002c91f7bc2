/** A regex among a command's arguments. */

import { located } from '../../eval/located.js';
import { quotedText } from '../../eval/quoted.js';
import type { Arguments } from '../../parse/arguments.js';
import { compilePattern, type Pattern } from '../../regex/index.js';

/** Without quotes, a regex ends at a space, a pipe, or a bracket that it did not open. */
const BARE = /(?:\\\S|\[[^\s\]|]*\]|[^\s|\]])+/y;

export function regexText(args: Arguments): string {
  const { cursor } = args;
  // What looks like an option is a mistyped one, which this names.
  if (cursor.sees(/\w+=(?:\w+\s+)?"/y)) args.end();
  return quotedText(cursor) ?? cursor.match(BARE)?.[0] ?? args.fail('A regex in double quotes is needed here.');
}

/** Any fault in it is shown at its column. */
export function regexArgument(args: Arguments, flags = ''): Pattern {
  return located(args.cursor, args.cursor.mark(), () => compilePattern(regexText(args), flags));
}
