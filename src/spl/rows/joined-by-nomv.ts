/**
 * In Splunk, a multivalue made with `delim=` has a joined text too, which is hidden until `nomv` shows it. A value here
 * has one form only, so the command that makes it looks ahead, and joins it at once.
 */

import type { Arguments } from '../parse/arguments.js';

const NOMV = /\|\s*nomv\s+(?:"([^"]*)"|([^\s|\]]+))/iy;

/** The fields of the `nomv` commands that come straight after this one, whose arguments must all have been read. */
export function joinedByNomv({ cursor }: Arguments): string[] {
  const end = cursor.position;
  const fields: string[] = [];
  for (let nomv = cursor.match(NOMV); nomv; nomv = cursor.match(NOMV)) fields.push(nomv[1] ?? nomv[2]);
  cursor.position = end;
  return fields;
}
