/** Reads any field of an event for one search, and makes rows of events. */

import { type ColumnField, NamedField } from '../../fields/column-fields.js';
import {
  allEventFields,
  type EventCursor,
  type EventFieldReader,
  eventFieldReader,
  ownName,
} from '../../fields/event-fields.js';
import { BUILT_IN_FORMATS, StreamFormats } from '../../fields/stream-formats.js';
import { levelNamed } from '../../formats/level/names.js';
import type { Clause } from '../../match/clause.js';
import { type Access, EVENT_ACCESS, MANY_FIELDS } from '../../match/matcher.js';
import { TermList } from '../../match/term-list.js';
import { namedIn, type RequiredFields, requiresAll } from '../../spl/rows/required-fields.js';
import { fromValues, type Row, type Value } from '../../spl/rows/row.js';
import { type AddedFields, Extraction, FormatRule, MATCHED } from './added-fields.js';
import { isListedField, listedFieldsReader } from './many-fields.js';

export class FieldReaders implements Access<EventCursor> {
  readonly indexedField = EVENT_ACCESS.indexedField;
  readonly list: TermList | undefined;
  private readonly formats: StreamFormats;
  private readonly formatRules: readonly FormatRule[];
  private readonly extractions: readonly Extraction[];

  constructor(readonly added: AddedFields) {
    this.extractions = added.rules.filter(({ regex }) => regex).map((rule) => new Extraction(rule));
    const rules = added.rules.filter(({ logFormat }) => logFormat).map((rule) => new FormatRule(rule));
    this.formatRules = rules;
    this.formats =
      rules.length === 0
        ? BUILT_IN_FORMATS
        : new StreamFormats((stream) => rules.filter((rule) => rule.appliesTo(stream)).map(({ format }) => format));
    this.list = added.terms && new TermList(added.terms);
  }

  /** The user's extractions that can give this field. One that gives `level` also gives `_level`. */
  extractionsOf(name: string): Extraction[] {
    return this.extractions.filter(({ groups }) => groups.has(name === '_level' ? 'level' : name));
  }

  /** Matches, for each of the user's rules that may cut this field from inside a word, the events that it applies to. */
  scopesCutting(name: string): Clause[] {
    const own = name === '_level' ? 'level' : ownName(name);
    const formats = this.formatRules.filter(({ format }) => format.computedFields?.includes(own));
    return [...this.extractionsOf(name), ...formats].map(({ scope }) => scope);
  }

  /** The first of the user's extractions that gives a value wins. If none does, the event's own field is used. */
  field(name: string): EventFieldReader {
    const { list } = this;
    if (list && name === MATCHED) return ({ text }) => fromValues(list.foundIn(text));
    return this.extractionsOf(name).reduceRight(
      (otherwise, extraction): EventFieldReader => {
        if (name !== '_level') {
          const read = extraction.reader(name);
          return (event) => read(event) ?? otherwise(event);
        }
        const read = extraction.reader('level');
        return (event) => levelNamed(String(read(event) ?? '')) ?? otherwise(event);
      },
      eventFieldReader(name, this.formats),
    );
  }

  /** Undefined if any of the fields can be read only from whole events. */
  columnFields(names: readonly string[]): ColumnField[] | undefined {
    const added = this.addedNames();
    if (names.some((name) => added.includes(name) || !NamedField.canRead(name))) return undefined;
    return names.map((name) => new NamedField(name, this.formats));
  }

  fields(names: readonly string[]): (event: EventCursor) => Row {
    const added = new Set(this.addedNames());
    const isListed = (name: string): boolean => isListedField(name) && !added.has(name);
    const readListed = listedFieldsReader(names.filter(isListed), this.formats);
    const others = names.filter((name) => !isListed(name)).map((name) => [name, this.field(name)] as const);
    return (event) => {
      const row: Row = readListed(event);
      for (const [name, read] of others) {
        const value = read(event);
        if (value !== undefined) row.set(name, value);
      }
      return row;
    };
  }

  rowMaker(required: RequiredFields): (event: EventCursor) => Row {
    const startsWithAll = requiresAll(required);
    const names = [...new Set([...(startsWithAll ? this.addedNames() : []), ...namedIn(required)])];
    if (names.length >= MANY_FIELDS) return this.wideRowMaker(names, startsWithAll);
    const readers = names.map((name) => this.field(name));
    return (event) => {
      const row: Row = startsWithAll ? allEventFields(event, this.formats) : new Map();
      for (let i = 0; i < names.length; i++) {
        const value = readers[i](event);
        if (value !== undefined) row.set(names[i], value);
      }
      return row;
    };
  }

  private wideRowMaker(names: readonly string[], startsWithAll: boolean): (event: EventCursor) => Row {
    const read = this.fields(names);
    const places = new Map(names.map((name, i) => [name, i]));
    return (event) => {
      const found = read(event);
      const row: Row = startsWithAll ? allEventFields(event, this.formats) : new Map();
      for (const i of Uint32Array.from(found.keys(), (name) => places.get(name) as number).sort())
        row.set(names[i], found.get(names[i]) as Value);
      return row;
    };
  }

  private addedNames(): string[] {
    const names = this.extractions.flatMap(({ groups }) => [...groups.keys()]);
    return [...names, ...(names.includes('level') ? ['_level'] : []), ...(this.list ? [MATCHED] : [])];
  }
}
