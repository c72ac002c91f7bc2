/** Microsoft 365's audit records write some names as values: `"Parameters": [{"Name": "User", "Value": "ann"}]`. */

import { type FieldValue, oneOrMany } from '../layer.js';
import { walkJson } from './fields.js';

const PROPERTY = /^(?:Parameters|(?:Extended|Device|Operation)Properties)\{\}\.(Name|Value)$/;
const NONE: ReadonlyMap<string, FieldValue> = new Map();

/** The values of such lists by their names. Other JSON has none. */
export function namedProperties(text: string): ReadonlyMap<string, FieldValue> {
  if (!text.includes('"Workload"')) return NONE;
  const found = new Map<string, string[]>();
  let name = '';
  walkJson(text, (path, value) => {
    const part = PROPERTY.exec(path)?.[1];
    if (part === 'Value' && name !== '' && value !== '' && !found.get(name)?.push(value)) found.set(name, [value]);
    name = part === 'Name' ? value : '';
  });
  return new Map(Array.from(found, ([key, values]) => [key, oneOrMany(values)]));
}
