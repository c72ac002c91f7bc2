/** Functions that build, read and change JSON. It is passed between them as text; bad JSON gives null. */

import { fromValues, type Row } from '../../rows/row.js';
import { pathReader } from '../documents/index.js';
import {
  fieldText,
  isContainer,
  isJsonNull,
  isValidJson,
  JSON_NULL,
  JSON_NUMBER,
  type Json,
  jsonText,
  parseJson,
} from '../documents/json-tree.js';
import { type PathStep, parsePath, selectJson, updateJson } from '../documents/path.js';
import { type CallSite, define, type FunctionDefinition, ofValues, prepared } from '../function.js';
import { checkedText } from '../limits.js';
import { asText, asTexts, asValue, type Datum, type Operand } from '../operand.js';

type PathParser = (path: string) => PathStep[];
type Change = (old: Json | undefined, value: Json) => Json | undefined;

const oneKey: PathParser = (name) => [{ kind: 'key', name }];

export const JSON_FUNCTIONS: readonly FunctionDefinition[] = [
  define(
    'any',
    'spath(DOCUMENT, PATH)',
    'What a path such as "items{0}.name" leads to, in JSON or XML.',
    ([document, path], call) => {
      const readerFor = prepared(path, call, pathReader);
      return (row) => readerFor(row)?.(asValue(document.evaluate(row)));
    },
  ),
  reading('json(TEXT)', 'The text as compact JSON, or null if it is not JSON.', serialize),
  ofValues('boolean', 'json_valid(TEXT)', 'Whether the text is JSON.', (datum) => isValidJson(asText(datum) ?? '')),
  define('any', 'json_object([KEY], [VALUE], ...)', 'An object of these keys and values.', (operands, call) => {
    const members = pairsOf(operands, call);
    return (row) =>
      serialize(new Map(members.map(([key, value]) => [asText(key.evaluate(row)) ?? 'null', jsonOf(value, row)])));
  }),
  define(
    'any',
    'json_array([VALUE], ...)',
    'An array of these values.',
    (operands) => (row) => serialize(operands.map((operand) => jsonOf(operand, row))),
  ),
  reading('json_keys(JSON)', "An array of an object's keys.", (json) =>
    json instanceof Map ? serialize([...json.keys()]) : undefined,
  ),
  reading('json_entries(JSON)', 'An array with a {"key": ..., "value": ...} for each member of an object.', (json) =>
    json instanceof Map
      ? serialize(Array.from(json, ([key, value]) => new Map(Object.entries({ key, value }))))
      : undefined,
  ),
  ofValues(
    'boolean',
    'json_has_key_exact(JSON, KEY)',
    'Whether an object has the key, which is not read as a path.',
    (datum, key) => {
      const json = parseJson(asText(datum));
      return json instanceof Map && key !== undefined && json.has(asText(key) as string);
    },
  ),
  extracting('json_extract(JSON, [PATH], ...)', 'What the path leads to. Several results make an array.', parsePath),
  extracting('json_extract_exact(JSON, [KEY], ...)', 'As json_extract, with keys that are not read as paths.', oneKey),
  changing('json_set(JSON, PATH, VALUE, ...)', 'Sets the value at each path.', parsePath, (_, value) => value),
  changing(
    'json_set_exact(JSON, KEY, VALUE, ...)',
    'As json_set, with keys that are not read as paths.',
    oneKey,
    (_, value) => value,
  ),
  changing(
    'json_append(JSON, PATH, VALUE, ...)',
    'Adds the value, as one item, to the array at each path.',
    parsePath,
    (old, value) => extended(old, [value]),
  ),
  changing(
    'json_extend(JSON, PATH, ARRAY, ...)',
    'Adds the items of an array to the array at each path.',
    parsePath,
    (old, value) => extended(old, [value].flat()),
  ),
  deleting('json_delete(JSON, PATH, ...)', 'Removes what the paths lead to.', parsePath),
  deleting('json_delete_exact(JSON, KEY, ...)', 'As json_delete, with keys that are not read as paths.', oneKey),
  ofValues(
    'any',
    'json_array_to_mv(JSON, [QUOTED])',
    'The items of an array as a multivalue. Strings keep their quotes if QUOTED is true().',
    (datum, isQuoted) => {
      const json = parseJson(asText(datum));
      return Array.isArray(json) ? fromValues(json.map(isQuoted === true ? jsonText : fieldText)) : undefined;
    },
  ),
  ofValues(
    'any',
    'mv_to_json_array(VALUES, [TYPED])',
    'The values as an array of strings; or, if TYPED is true(), each read as JSON.',
    (datum, isTyped) =>
      datum === undefined
        ? undefined
        : serialize(asTexts(datum).map((text) => (isTyped === true ? (parseJson(text) ?? JSON_NULL) : text))),
  ),
];

function serialize(json: Json | undefined): Datum {
  return json === undefined ? undefined : checkedText(jsonText(json));
}

/** Converts an operand to JSON. Text that parses as a number, object or array becomes one, unless typed as string. */
function jsonOf({ type, evaluate }: Operand, row: Row): Json {
  const ofText = (text: string): Json => {
    if (type === 'string') return text;
    if (JSON_NUMBER.test(text)) return { literal: text };
    const json = parseJson(text);
    return isContainer(json) ? json : text;
  };
  const datum = evaluate(row);
  if (datum === undefined) return JSON_NULL;
  if (typeof datum === 'boolean') return { literal: String(datum) };
  return typeof datum === 'object' ? datum.map(ofText) : ofText(String(datum));
}

function pairsOf(operands: readonly Operand[], call: CallSite): (readonly [Operand, Operand])[] {
  if (operands.length % 2 === 1) call.fail('Keys and values come in pairs, and the last key has no value.');
  return operands.flatMap((key, i) => (i % 2 === 0 ? [[key, operands[i + 1]] as const] : []));
}

function reading(syntax: string, summary: string, read: (json: Json | undefined) => Datum): FunctionDefinition {
  return ofValues('any', syntax, summary, (datum) => read(parseJson(asText(datum))));
}

function extracting(syntax: string, summary: string, parse: PathParser): FunctionDefinition {
  return define('any', syntax, summary, ([document, ...paths], call) => {
    const stepsFor = paths.map((path) => prepared(path, call, parse));
    return (row) => {
      const json = parseJson(asText(document.evaluate(row)));
      if (json === undefined) return undefined;
      const results = stepsFor.map((stepsOf): Json => {
        const steps = stepsOf(row);
        const found = steps ? selectJson(json, steps) : [];
        return found.length > 0 && steps?.some(({ kind }) => kind === 'each') ? found : (found[0] ?? JSON_NULL);
      });
      const result = results.length > 1 ? results : (results[0] ?? json);
      return isJsonNull(result) ? undefined : fieldText(result);
    };
  });
}

function changing(syntax: string, summary: string, parse: PathParser, change: Change): FunctionDefinition {
  return define('any', syntax, summary, ([document, ...others], call) => {
    const edits = pairsOf(others, call).map(([path, value]) => ({ stepsFor: prepared(path, call, parse), value }));
    return (row) => {
      let json = parseJson(asText(document.evaluate(row)));
      for (const { stepsFor, value } of edits) {
        const steps = stepsFor(row);
        if (json !== undefined && steps) json = updateJson(json, steps, (old) => change(old, jsonOf(value, row)));
      }
      return serialize(json);
    };
  });
}

function extended(old: Json | undefined, items: readonly Json[]): Json | undefined {
  return old === undefined ? undefined : [old, items].flat();
}

/** Defines a function that deletes paths. An argument may hold several, as a multivalue or a JSON array. */
function deleting(syntax: string, summary: string, parse: PathParser): FunctionDefinition {
  return define('any', syntax, summary, ([document, ...paths]) => (row) => {
    let json = parseJson(asText(document.evaluate(row)));
    for (const path of paths.flatMap((operand) => jsonOf(operand, row)))
      json = updateJson(json, parse(fieldText(path)), () => undefined);
    return serialize(json);
  });
}
