/**
 * Text that hides words: `"a\nerror"`, `ESC[31mERROR` and `a%20error` all hold the word "error" to a reader.
 *
 * Invariant: the index holds the tokens of every stage, and the matcher accepts a match in any stage. If one of them
 * knew a stage that the other did not, an indexed search and a scan would differ.
 */

const JSON_ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;
const COLOUR_CODE = /\x1b\[[0-9;:?]*[A-Za-z]/g;
const PERCENT_RUN = /(?:%[0-9a-fA-F]{2})+/g;
const ESCAPED: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

export function mayHideText(text: string): boolean {
  return text.includes('\\') || text.includes('\x1b') || text.includes('%');
}

/**
 * The text's other readings, each different from it and from the one before: JSON escapes, then colour codes, then
 * percent-encoding are decoded, once each. Colour codes are also removed alone, as that is where fields are read.
 */
export function decodingsOf(text: string): string[] {
  const unescaped = decodeJsonEscapes(text);
  const uncoloured = removeColours(unescaped);
  const stages = [removeColours(text), unescaped, uncoloured, decodePercents(uncoloured)];
  return stages.filter((stage, i) => stage !== text && stages.indexOf(stage) === i);
}

export function decodeJsonEscapes(text: string): string {
  if (!text.includes('\\')) return text;
  return text
    .replace(JSON_ESCAPE, (pair) =>
      pair[1] === 'u' ? String.fromCharCode(Number.parseInt(pair.slice(2), 16)) : (ESCAPED[pair[1]] ?? pair[1]),
    )
    .toWellFormed();
}

export function removeColours(text: string): string {
  return text.includes('\x1b') ? text.replace(COLOUR_CODE, '') : text;
}

function decodePercents(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(PERCENT_RUN, (run) =>
    run.length === 3 && run[1] < '8'
      ? String.fromCharCode(Number.parseInt(run.slice(1), 16))
      : Buffer.from(run.replaceAll('%', ''), 'hex').toString(),
  );
}
