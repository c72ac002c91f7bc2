/** Paths into a document, such as `items{0}.name`, `items{}.name` and `order.item{@id}`. */

import { MAX_JSON_DEPTH } from '../../../formats/json/fields.js';
import type { Json } from './json-tree.js';

export type PathStep =
  | { readonly kind: 'key' | 'attribute'; readonly name: string }
  | { readonly kind: 'index'; readonly index: number }
  | { readonly kind: 'each' };

const STEP = /\{(-?\d*)\}|\{@([^}]*)\}|((?:(?!\{(?:-?\d*|@[^}]*)\})[^.])+)/g;

export function parsePath(path: string): PathStep[] {
  return Array.from(path.matchAll(STEP), ([, index, attribute, key]): PathStep => {
    if (index !== undefined) return index === '' ? { kind: 'each' } : { kind: 'index', index: Number(index) };
    return key === undefined ? { kind: 'attribute', name: attribute } : { kind: 'key', name: key };
  });
}

/** Returns every value at a path. A key may contain dots, so `a.b` also finds `{"a.b": 1}`. */
export function selectJson(json: Json | undefined, steps: readonly PathStep[], from = 0): Json[] {
  if (json === undefined) return [];
  if (from === steps.length) return [json];
  const step = steps[from];
  if (Array.isArray(json)) {
    if (step.kind === 'index') return selectJson(json.at(step.index), steps, from + 1);
    return step.kind === 'each' ? json.flatMap((item) => selectJson(item, steps, from + 1)) : [];
  }
  if (!(json instanceof Map)) return [];
  let key = '';
  for (let i = from; i < steps.length; i++) {
    const next = steps[i];
    if (next.kind !== 'key') break;
    key += i === from ? next.name : `.${next.name}`;
    const found = selectJson(json.get(key), steps, i + 1);
    if (found.length > 0) return found;
  }
  return [];
}

/** Replaces the value at a path, or removes it if `change` returns undefined. Missing parent objects are created. */
export function updateJson(
  json: Json | undefined,
  steps: readonly PathStep[],
  change: (old: Json | undefined) => Json | undefined,
): Json | undefined {
  if (steps.length === 0) return change(json);
  if (steps.length > MAX_JSON_DEPTH) return json;
  const [step, ...rest] = steps;
  if (step.kind === 'key' && (json === undefined || json instanceof Map)) {
    const value = updateJson(json?.get(step.name), rest, change);
    if (value !== undefined) return (json ?? new Map()).set(step.name, value);
    json?.delete(step.name);
    return json;
  }
  if (!Array.isArray(json)) return json;
  const isChosen = (i: number): boolean =>
    step.kind === 'each' || (step.kind === 'index' && (step.index === i || step.index === i - json.length));
  return json
    .map((item, i) => (isChosen(i) ? updateJson(item, rest, change) : item))
    .filter((item) => item !== undefined);
}
