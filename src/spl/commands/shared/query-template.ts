/** Fills in the `$name$` tokens of a query template, for `map` and `savedsearch`. */

import { didYouMean } from '../../../base/nearest.js';
import { wordText } from '../../../match/clause.js';
import { quote } from '../../../match/cursor.js';
import type { Arguments } from '../../parse/arguments.js';
import { fillTokens } from '../../parse/macros.js';
import { type Row, textOf } from '../../rows/row.js';

/** Reads the name of a saved search, and looks up its text. */
export function savedSearch(args: Arguments): { name: string; text: string } {
  const start = args.next();
  const name = args.required('a search');
  const { searches } = args.context.definitions();
  const advice = `${didYouMean(name, searches.keys())}Searches are saved under [searches] in the store's logidx.toml.`;
  return { name, text: searches.get(name) ?? args.cursor.fail(`There is no saved search "${name}".`, advice, start) };
}

/** Fills in a template. Values may come from log data, so each is quoted or escaped and cannot inject syntax. */
export function fillQuery(template: string, values: Row): { text: string; lacking: string[] } {
  const lacking: string[] = [];
  let isQuoted = false;
  let scanned = 0;
  let lastEnd = 0;
  const text = fillTokens(template, (name, at) => {
    for (; scanned < at; scanned += template[scanned] === '\\' ? 2 : 1)
      if (template[scanned] === '"') isQuoted = !isQuoted;
    const end = at + name.length + 2;
    // `$$name$$` becomes `$name$`, for a map within the search.
    if (at > lastEnd && template[at - 1] === '$' && template[end] === '$') return name;
    const value = values.get(name);
    if (value !== undefined) lastEnd = end;
    if (value !== undefined) return isQuoted ? quote(textOf(value)).slice(1, -1) : wordText(textOf(value));
    // Only a plausible field name counts as missing. Other text between two `$` is probably part of a regex.
    if (/^[\w.{}:-]+$/.test(name)) lacking.push(name);
    return undefined;
  });
  return { text, lacking };
}
