/** JSON as a tree that keeps what `JSON.parse` loses: every digit of a number, and the order of an object's keys. */

import { MAX_JSON_DEPTH } from '../../../formats/json/fields.js';
import { closingQuote } from '../../../formats/layer.js';
import { trackAllocation } from '../../runtime/heap-guard.js';
import { checkLength } from '../limits.js';

/** A number, `true`, `false` or `null`, as written. */
export interface JsonLiteral {
  readonly literal: string;
}

export type JsonObject = Map<string, Json>;
export type Json = string | JsonLiteral | Json[] | JsonObject;

export const JSON_NULL: JsonLiteral = { literal: 'null' };
export const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

const NODE_BYTES = 100;
const TOKEN = /["[\]{}]|[^\s"[\]{},:]+/g;

export function isValidJson(text: string): boolean {
  // Rejects most non-JSON text cheaply, because an exception from JSON.parse is slow.
  if (!/^\s*(?:[[{"\d-]|true|false|null)/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Returns undefined if the text is not JSON, or is nested too deeply. */
export function parseJson(text: string | undefined): Json | undefined {
  if (text === undefined || !isValidJson(text)) return undefined;
  const root: Json[] = [];
  const open: (Json[] | JsonObject)[] = [root];
  let key: string | undefined;
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const token = match[0];
    if (token === '}' || token === ']') {
      open.pop();
      continue;
    }
    const value: Json =
      token === '"'
        ? readString(text, match.index)
        : token === '{'
          ? new Map()
          : token === '['
            ? []
            : { literal: token };
    trackAllocation(NODE_BYTES);
    const parent = open[open.length - 1];
    if (Array.isArray(parent)) parent.push(value);
    else if (key === undefined) key = value as string;
    else {
      parent.set(key, value);
      key = undefined;
    }
    if (isContainer(value) && open.push(value) > MAX_JSON_DEPTH + 1) return undefined;
  }
  return root[0];
}

function readString(text: string, open: number): string {
  TOKEN.lastIndex = closingQuote(text, open) + 1;
  const quoted = text.slice(open, TOKEN.lastIndex);
  return quoted.includes('\\') ? JSON.parse(quoted) : quoted.slice(1, -1);
}

export function isContainer(json: Json | undefined): json is Json[] | JsonObject {
  return Array.isArray(json) || json instanceof Map;
}

export function jsonText(json: Json): string {
  if (typeof json === 'string') return JSON.stringify(json);
  if (Array.isArray(json)) return `[${listText(json, jsonText)}]`;
  if (!(json instanceof Map)) return json.literal;
  return `{${listText(json, ([key, value]) => `${JSON.stringify(key)}:${jsonText(value)}`)}}`;
}

/** Joins items with commas. The length is checked at each item, since all of them may share one huge value. */
function listText<T>(items: Iterable<T>, textOf: (item: T) => string): string {
  let length = 0;
  return Array.from(items, (item) => {
    const text = textOf(item);
    length += text.length;
    checkLength(length);
    return text;
  }).join(',');
}

/** Converts JSON to a field's text: a string loses its quotes, and anything else stays JSON. */
export function fieldText(json: Json): string {
  return typeof json === 'string' ? json : jsonText(json);
}

export function isJsonNull(json: Json): boolean {
  return typeof json === 'object' && 'literal' in json && json.literal === 'null';
}
