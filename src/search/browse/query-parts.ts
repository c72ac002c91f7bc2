/** Finds the parts of a query's text without parsing it, so that one can be edited and the rest left as typed. */

const OPAQUE = /```[\s\S]*?(?:```|$)|`[^`]*`?|"(?:[^"\\]|\\[\s\S]?)*"?|\\["\\|]/g;

const blanked = (text: string): string => '_'.repeat(text.length);

/** Blanks out the query's strings, comments and macros, and keeps every offset. */
export function withoutStrings(query: string): string {
  return query.replace(OPAQUE, blanked);
}

/** Like `withoutStrings`, and also blanks out whatever is in brackets. */
export function topLevelOf(query: string): string {
  let depth = 0;
  return withoutStrings(query).replace(/[[(]|[\])]|[^[\]()]+/g, (piece) => {
    if (piece === '[' || piece === '(') depth++;
    const shown = depth > 0 ? blanked(piece) : piece;
    if (piece === ']' || piece === ')') depth = Math.max(depth - 1, 0);
    return shown;
  });
}

/** Splits a query at its pipes: the search clause, which may be empty, and then each command. */
export function partsOf(query: string): string[] {
  let at = 0;
  return topLevelOf(query)
    .split('|')
    .map(({ length }) => {
      at += length + 1;
      return query.slice(at - length - 1, at - 1).trim();
    });
}

export function joinParts(parts: readonly string[]): string {
  return parts.join(' | ').trim();
}
