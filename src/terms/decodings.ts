/**
 * Decodes text that hides words: `"a\nerror"`, `a#012error`, `ESC[31mERROR` and `a%20error` all hold "error".
 *
 * Invariant: the index holds the tokens of every decoding, and the matcher accepts a match in any decoding. If one of
 * them knew a decoding that the other did not, an indexed search and a scan would differ.
 */

const JSON_ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;
const COLOUR_CODE = /\x1b\[[0-9;:?]*[A-Za-z]/g;
/** rsyslog writes any control character so, but only these are common, and `#001` is more often a number. */
const OCTAL_ESCAPE = /#0(?:1[125]|33\[[0-9;:?]*[mK])/g;
const PERCENT_RUN = /(?:%[0-9a-fA-F]{2})+/g;
const ESCAPE_BEFORE_WORD = /(?:\x1b|#033|\\u001b)\[[0-9;]*[mK]|\\[nrt]|#01[125]|(?:%|\\u00)(?:[02][\da-f]|3[a-f])/gi;
const ESCAPED: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const OCTAL: Readonly<Record<string, string>> = { '#011': '\t', '#012': '\n', '#015': '\r' };
const ESCAPED_QUOTE = /(?<!\\)(?:\\\\)*\\(?:"|u0022)/;
/** The start of an object's first key, or of a pair's quoted value. */
const OPENING = /[{=]\s*"/g;

/** Each layer that `formats/parsed-event.ts` takes off an event may undo one level of JSON escapes. */
const MAX_ESCAPE_DEPTH = 8;

export function mayHideText(text: string): boolean {
  return text.includes('\\') || text.includes('\x1b') || text.includes('%') || text.includes('#0');
}

/**
 * The distinct decodings of a text, apart from the text itself. A field's value may come from any depth of JSON
 * escapes, with or without its colour codes and rsyslog's escapes, so each of those is a decoding. Percent-encoding is
 * decoded only at the first depth, since no field is made by decoding it.
 */
export function decodingsOf(text: string): string[] {
  const found = [text];
  const add = (decoded: string): string => {
    if (!found.includes(decoded)) found.push(decoded);
    return decoded;
  };
  let outer = text;
  let outerUncoloured = add(removeColours(text));
  let outerPlain = add(decodeOctalEscapes(outerUncoloured));
  for (let depth = 1; depth <= MAX_ESCAPE_DEPTH; depth++) {
    const inner = add(decodeJsonEscapes(outer));
    const uncoloured = inner === outer ? outerUncoloured : add(removeColours(inner));
    if (depth === 1) add(decodePercents(uncoloured));
    if (inner === outer) break;
    // A value keeps the colour codes that its own escapes hid, though those around it are gone.
    const value = outerUncoloured === outer ? inner : add(decodeJsonEscapes(outerUncoloured));
    if (value !== uncoloured) add(decodeOctalEscapes(value));
    const plain = add(decodeOctalEscapes(uncoloured));
    if (!hasNestedStrings(outerPlain, plain)) break;
    [outer, outerUncoloured, outerPlain] = [inner, uncoloured, plain];
  }
  return found.slice(1);
}

/**
 * Whether undoing the JSON escapes of `outer` has brought out quoted strings with escapes of their own. Otherwise a
 * backslash that is left in `inner` is only a backslash, as in `C:\new`.
 */
function hasNestedStrings(outer: string, inner: string): boolean {
  if (!inner.includes('\\') || !ESCAPED_QUOTE.test(outer)) return false;
  return ESCAPED_QUOTE.test(inner) || (inner.match(OPENING)?.length ?? 0) > (outer.match(OPENING)?.length ?? 0);
}

export function decodeJsonEscapes(text: string): string {
  if (!text.includes('\\')) return text;
  return text
    .replace(JSON_ESCAPE, (pair) =>
      pair[1] === 'u' ? String.fromCharCode(Number.parseInt(pair.slice(2), 16)) : (ESCAPED[pair[1]] ?? pair[1]),
    )
    .toWellFormed();
}

/** Undoes rsyslog's escapes of tabs and line ends, and removes the colour codes whose ESC it has escaped. */
export function decodeOctalEscapes(text: string): string {
  return text.includes('#0') ? text.replace(OCTAL_ESCAPE, (code) => OCTAL[code] ?? '') : text;
}

/** Puts as many spaces in the place of each escape that commonly stands before a word, so that offsets are kept. */
export function blankEscapes(text: string): string {
  return mayHideText(text) ? text.replace(ESCAPE_BEFORE_WORD, (code) => ' '.repeat(code.length)) : text;
}

export function removeColours(text: string): string {
  return text.includes('\x1b') ? text.replace(COLOUR_CODE, '') : text;
}

/**
 * Decodes a layer of an event, unless that would join two pieces into a new escape. The next layer would decode that
 * too, and give words that no decoding has.
 */
export function decodeOnce(text: string, decode: (text: string) => string): string {
  const decoded = decode(text);
  if (decoded === text) return text;
  const plain = removeColours(decoded);
  return removeColours(decode(plain)) === plain ? decoded : text;
}

function decodePercents(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(PERCENT_RUN, (run) =>
    run.length === 3 && run[1] < '8' ? String.fromCharCode(Number.parseInt(run.slice(1), 16)) : decodeRun(run),
  );
}

let utf8: InstanceType<typeof TextDecoder> | undefined;

/** The search page runs this too, and a browser has no `Buffer`. */
function decodeRun(run: string): string {
  const bytes = new Uint8Array(run.length / 3);
  for (let i = 0; i < bytes.length; i++) bytes[i] = Number.parseInt(run.slice(3 * i + 1, 3 * i + 3), 16);
  utf8 ??= new TextDecoder('utf-8', { ignoreBOM: true });
  return utf8.decode(bytes);
}
