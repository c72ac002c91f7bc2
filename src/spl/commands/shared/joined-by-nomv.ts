/**
 * In Splunk, a multivalue made with `delim=` also has a hidden joined form, which `nomv` reveals. Here a value has only
 * one form, so the command that makes it looks ahead for a `nomv`, and joins the values itself.
 */

import type { Arguments } from '../../parse/arguments.js';

const NOMV = /\|\s*nomv\s+(?:"([^"]*)"|([^\s|\]]+))/iy;

/** Peeks at the `nomv` commands right after this one, and returns their fields. Read all arguments first. */
export function joinedByNomv({ cursor }: Arguments): string[] {
  const end = cursor.position;
  const fields: string[] = [];
  for (let nomv = cursor.match(NOMV); nomv; nomv = cursor.match(NOMV)) fields.push(nomv[1] ?? nomv[2]);
  cursor.position = end;
  return fields;
}
