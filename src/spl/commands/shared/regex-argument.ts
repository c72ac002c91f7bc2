/** Parses a regex in a command's arguments. */

import { withErrorAt } from '../../eval/error-position.js';
import { quotedText } from '../../eval/quoted.js';
import type { Arguments } from '../../parse/arguments.js';
import { compilePattern, type Pattern } from '../../regex/index.js';

/** Without quotes, a regex ends at a space, a pipe, or a bracket that it did not open. */
const BARE = /(?:\\\S|\[[^\s\]|]*\]|[^\s|\]])+/y;

export function regexText(args: Arguments): string {
  const { cursor } = args;
  // Text that looks like an option is probably a mistyped one, and `end` fails with its name.
  if (cursor.sees(/\w+=(?:\w+\s+)?"/y)) args.end();
  return quotedText(cursor) ?? cursor.match(BARE)?.[0] ?? args.fail('A regex in double quotes is needed here.');
}

/** Reads and compiles a regex. An error in it points at its column in the query. */
export function regexArgument(args: Arguments, flags = ''): Pattern {
  return withErrorAt(args.cursor, args.cursor.mark(), () => compilePattern(regexText(args), flags));
}
