/** Reads Splunk's `.conf` files. A library for `.ini` would cut values at `#` and `;`, and nest names at dots. */

export type Stanza = Map<string, string>;
/** By the name of each stanza. The settings above the first one are in `default`. */
export type Conf = Map<string, Stanza>;

export const DEFAULT_STANZA = 'default';

/** Adds a file's settings to `conf`, in place of those that it has. Returns the numbers of the lines that mean nothing. */
export function readConf(text: string, conf: Conf): number[] {
  const lines = text.split(/\r\n?|\n/);
  const unread: number[] = [];
  const stanzaNamed = (name: string): Stanza => conf.get(name) ?? (conf.set(name, new Map()).get(name) as Stanza);
  // Undefined below a header that cannot be read, since its settings are not those of the stanza before.
  let name: string | undefined = DEFAULT_STANZA;
  for (let i = 0; i < lines.length; i++) {
    const line = lines[i].trim();
    const equals = line.indexOf('=');
    if (line === '' || line.startsWith('#')) continue;
    if (line.startsWith('[')) {
      name = /^\[(.*?)\]\s*(?:[#;].*)?$/.exec(line)?.[1].trim() || undefined;
      if (name === undefined) unread.push(i + 1);
      else stanzaNamed(name);
    } else if (equals > 0 && name !== undefined) {
      const parts = [line.slice(equals + 1)];
      // A backslash at the end of a line continues the value, and the line break stays in it.
      while (lines[i].endsWith('\\') && i + 1 < lines.length) parts.push(lines[++i]);
      const value = parts.map((part, n) => (n < parts.length - 1 ? part.slice(0, -1) : part)).join('\n');
      stanzaNamed(name).set(line.slice(0, equals).trim(), value.trim());
    } else unread.push(i + 1);
  }
  return unread;
}

/** The named stanzas, each with the settings that it inherits. */
export function stanzasOf(conf: Conf): [name: string, stanza: Stanza][] {
  const inherited = conf.get(DEFAULT_STANZA) ?? [];
  return [...conf].flatMap(([name, stanza]) =>
    name === DEFAULT_STANZA ? [] : [[name, new Map([...inherited, ...stanza])]],
  );
}

export const isTrue = (value = ''): boolean => /^(?:1|t|true|y|yes|on)$/i.test(value);

/** The items of a list such as `a, "b c" d`. */
export function itemsOf(list = ''): string[] {
  const escapes: Readonly<Record<string, string>> = { t: '\t', n: '\n', r: '\r' };
  return Array.from(
    list.matchAll(/"((?:[^"\\]|\\.)*)"|([^\s,]+)/gs),
    ([, quoted, bare]) => bare ?? quoted.replace(/\\(.)/gs, (_, character) => escapes[character] ?? character),
  );
}
