/** Parses XML leniently, since in logs it may be surrounded by other text or truncated. DTDs are not read. */

import type * as Markup from 'htmlparser2';
import { requirePackage } from '../../../base/package.js';
import { LONG_PATH_LENGTH, longPathCapacity } from '../../../formats/json/fields.js';
import { trackAllocation } from '../../runtime/heap-guard.js';
import type { PathStep } from './path.js';

/** Parsing stops at the first element that is nested deeper than this. */
const MAX_XML_DEPTH = 100;
const ELEMENT_BYTES = 400;

export interface XmlElement {
  readonly name: string;
  /** The names of the element's ancestors and its own, joined by dots. */
  readonly path: string;
  readonly attributes: Map<string, string>;
  readonly children: XmlElement[];
  /** The element's text, or its raw content if it has children. Undefined if the element is never closed. */
  value?: string;
}

let markup: typeof Markup | undefined;

/** Returns every element in document order. The first is a nameless root that holds the top-level elements. */
export function parseXml(text: string): XmlElement[] {
  markup ??= requirePackage<typeof Markup>('htmlparser2');
  const elements: XmlElement[] = [{ name: '', path: '', attributes: new Map(), children: [] }];
  const open = [{ element: elements[0], start: 0, text: '' }];
  let attributes = new Map<string, string>();
  const handler: Partial<Markup.Handler> = {
    onattribute: (name, value) => attributes.set(name, value),
    onopentag(name) {
      const parent = open[open.length - 1].element;
      const element = { name, path: open.length > 1 ? `${parent.path}.${name}` : name, attributes, children: [] };
      attributes = new Map();
      trackAllocation(ELEMENT_BYTES);
      if (open.push({ element, start: parser.endIndex + 1, text: '' }) > MAX_XML_DEPTH + 1) return parser.pause();
      parent.children.push(element);
      elements.push(element);
    },
    ontext(chunk) {
      open[open.length - 1].text += chunk;
    },
    onclosetag(name, isImplied) {
      const { element, start, text: own } = open[open.length - 1];
      if (element.name !== name) return;
      open.pop();
      if (!isImplied) element.value = (element.children.length > 0 ? text.slice(start, parser.startIndex) : own).trim();
    },
  };
  const parser = new markup.Parser(handler, { xmlMode: true });
  parser.end(text);
  return elements;
}

/** Returns every attribute and the text of every leaf element, keyed by path. */
export function xmlFields(text: string): Map<string, string[]> {
  const found: [path: string, value: string][] = [];
  for (const { path, attributes, children, value } of parseXml(text)) {
    for (const [name, attribute] of attributes) found.push([`${path}{@${name}}`, attribute]);
    if (value && children.length === 0) found.push([path, value]);
  }
  // A long name repeats in every path below it. So, as for JSON, long paths are kept only if their total is small.
  const longLength = found.reduce((sum, [{ length }]) => sum + (length > LONG_PATH_LENGTH ? length : 0), 0);
  const keepsLong = longLength <= longPathCapacity(text);
  const fields = new Map<string, string[]>();
  for (const [path, value] of found)
    if ((keepsLong || path.length <= LONG_PATH_LENGTH) && !fields.get(path)?.push(value)) fields.set(path, [value]);
  return fields;
}

/** Returns every value at a path. An index counts from 1, among the siblings that have the same name. */
export function selectXml(text: string, steps: readonly PathStep[]): string[] {
  let groups = [parseXml(text).slice(0, 1)];
  for (const step of steps) {
    if (step.kind === 'attribute') return groups.flat().flatMap(({ attributes }) => attributes.get(step.name) ?? []);
    if (step.kind === 'key')
      groups = groups.flat().map(({ children }) => children.filter(({ name }) => name === step.name));
    if (step.kind === 'index') groups = groups.map((group) => group.filter((_, i) => i === step.index - 1));
  }
  return groups.flat().flatMap(({ value }) => value || []);
}
