/** Quoted text in expressions and regexes. */

import { unescapeQuotes } from '../../formats/extractor.js';
import type { QueryCursor } from '../../match/cursor.js';

/** As `QueryCursor.quoted`, but `\|` stays as it is: to a regex it is a literal pipe, and a bare one is a choice. */
export function quotedText(cursor: QueryCursor): string | undefined {
  const open = cursor.mark();
  if (cursor.quoted() === undefined) return undefined;
  return unescapeQuotes(cursor.text.slice(open + 1, cursor.position - 1)).toWellFormed();
}
