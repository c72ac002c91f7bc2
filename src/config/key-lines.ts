/** Finds the line on which a TOML file sets a key, since the parser keeps no positions. */

const KEY = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'|[\w*-]+`;
const PATH = String.raw`(?:${KEY})(?:\s*\.\s*(?:${KEY}))*`;
const HEADER = new RegExp(String.raw`^\s*(\[\[?)\s*(${PATH})\s*\]`);
const ASSIGNMENT = new RegExp(String.raw`^\s*(${PATH})\s*=`);

type Keys = readonly (string | number)[];

/** In the keys, a number counts an array's tables. For a key that has no line of its own, it gives its table's. */
export function keyLines(text: string): (keys: Keys) => number {
  const lines = new Map<string, number>();
  const lengths = new Map<string, number>();
  let table: Keys = [];
  let openQuote: string | undefined;
  text.split('\n').forEach((line, i) => {
    const [, brackets, headed] = (!openQuote && HEADER.exec(line)) || [];
    const [, assigned] = (!openQuote && ASSIGNMENT.exec(line)) || [];
    if (headed) table = tableAt(keysOf(headed), brackets.length > 1, lengths);
    const keys = assigned ? [...table, ...keysOf(assigned)] : headed ? table : [];
    for (let n = 1; n <= keys.length; n++) if (!lines.has(nameOf(keys, n))) lines.set(nameOf(keys, n), i + 1);
    for (const [quote] of assigned || openQuote ? line.matchAll(/'''|"""/g) : [])
      openQuote = openQuote === quote ? undefined : (openQuote ?? quote);
  });
  return (keys) => keys.reduce<number>((line, _, i) => lines.get(nameOf(keys, i + 1)) ?? line, 1);
}

const nameOf = (keys: Keys, count = keys.length): string => keys.slice(0, count).join('\n');

function keysOf(path: string): string[] {
  return Array.from(path.matchAll(new RegExp(KEY, 'g')), ([key]) => key.replace(/^["']|["']$/g, ''));
}

/** A header's path leads through the last table of each array. */
function tableAt(path: readonly string[], isNewItem: boolean, lengths: Map<string, number>): Keys {
  const keys: (string | number)[] = [];
  path.forEach((key, i) => {
    keys.push(key);
    const name = nameOf(keys);
    if (isNewItem && i === path.length - 1) lengths.set(name, (lengths.get(name) ?? 0) + 1);
    const length = lengths.get(name);
    if (length) keys.push(length - 1);
  });
  return keys;
}
