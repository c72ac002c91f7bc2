/** Reads fields from a JSON or XML document, for `spath`. Truncated JSON gives the fields before the cut. */

import { jsonField, jsonFields } from '../../../formats/json/fields.js';
import { fromValues, type Value, valuesOf } from '../../rows/row.js';
import { fieldText, parseJson } from './json-tree.js';
import { parsePath, selectJson } from './path.js';
import { selectXml, xmlFields } from './xml.js';

function kindOf(text: string): 'json' | 'xml' | undefined {
  const first = text.trimStart()[0];
  return first === '{' || first === '[' ? 'json' : first === '<' ? 'xml' : undefined;
}

export function documentFields(text: string): Iterable<readonly [name: string, value: string | readonly string[]]> {
  const kind = kindOf(text);
  return kind === 'json' ? jsonFields(text) : kind === 'xml' ? xmlFields(text) : [];
}

/** Returns a function that reads one path from each value of a field. An object or array is returned as JSON. */
export function pathReader(path: string): (documents: Value | undefined) => Value | undefined {
  const steps = parsePath(path);
  const isSingle = steps.every(({ kind }) => kind === 'key');
  const read = (text: string): readonly string[] => {
    const kind = kindOf(text);
    if (kind !== 'json') return kind === 'xml' ? selectXml(text, steps) : [];
    // The commonest case, one plain value, needs no tree.
    const plain = isSingle ? jsonField(text, 0, path) : undefined;
    if (plain !== undefined) return valuesOf(plain);
    const json = parseJson(text);
    return json === undefined ? valuesOf(jsonField(text, 0, path)) : selectJson(json, steps).map(fieldText);
  };
  return (documents) => fromValues(valuesOf(documents).flatMap(read));
}
