/** Reads any field of an event for one search, and makes rows of events. */

import { allEventFields, type EventCursor, type EventFieldReader } from '../../fields/event-fields.js';
import { computed, type Derivation, type FieldSet } from '../../knowledge/derivation.js';
import { Knowledge } from '../../knowledge/knowledge.js';
import type { KnowledgeContext } from '../../knowledge/rule.js';
import { type Access, EVENT_ACCESS, MANY_FIELDS } from '../../match/matcher.js';
import { TermList } from '../../match/term-list.js';
import { namedIn, type RequiredFields, requiresAll } from '../../spl/rows/required-fields.js';
import { fromValues, type Row, type Value } from '../../spl/rows/row.js';
import { type AddedFields, MATCHED } from './added-fields.js';
import { isListedField, listedFieldsReader } from './many-fields.js';

export class FieldReaders implements Access<EventCursor>, FieldSet {
  readonly indexedField = EVENT_ACCESS.indexedField;
  readonly list: TermList | undefined;
  readonly knowledge: Knowledge;

  constructor(
    readonly added: AddedFields,
    context: KnowledgeContext,
  ) {
    this.knowledge = new Knowledge(added.definitions, context);
    this.list = added.terms && new TermList(added.terms);
  }

  derivationOf(name: string): Derivation {
    const { list, knowledge } = this;
    if (!list || name !== MATCHED) return knowledge.derivationOf(name);
    return computed({
      inputs: [knowledge.derivationOf('_raw')],
      compute: ([text]) => fromValues(list.foundIn(text as string)),
    });
  }

  field(name: string): EventFieldReader {
    return this.derivationOf(name).read;
  }

  fields(names: readonly string[]): (event: EventCursor) => Row {
    const isListed = (name: string): boolean => {
      const derivation = this.derivationOf(name);
      return isListedField(name) && derivation.kind === 'own' && derivation.name === name;
    };
    const readListed = listedFieldsReader(names.filter(isListed), this.knowledge.declared.formats);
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
    if (!requiresAll(required)) return this.rowFiller(namedIn(required), () => new Map());
    const { knowledge } = this;
    const names = new Set([...knowledge.listedNames(), ...(this.list ? [MATCHED] : []), ...namedIn(required)]);
    const { formats } = knowledge.declared;
    const openNames = knowledge.openNames();
    const given = new Set(knowledge.listedNames());
    return this.rowFiller([...names], (event) => {
      const row: Row = allEventFields(event, formats);
      for (const name of openNames?.(event) ?? []) row.set(name, this.field(name)(event) as Value);
      // A rule may have removed a field that the event has.
      for (const name of given) if (row.has(name) && this.field(name)(event) === undefined) row.delete(name);
      return row;
    });
  }

  /** Adds the fields, in this order, to the row that `start` makes. */
  private rowFiller(names: readonly string[], start: (event: EventCursor) => Row): (event: EventCursor) => Row {
    if (names.length >= MANY_FIELDS) return this.wideRowFiller(names, start);
    const readers = names.map((name) => this.field(name));
    return (event) => {
      const row = start(event);
      for (let i = 0; i < names.length; i++) {
        const value = readers[i](event);
        if (value !== undefined) row.set(names[i], value);
      }
      return row;
    };
  }

  private wideRowFiller(names: readonly string[], start: (event: EventCursor) => Row): (event: EventCursor) => Row {
    const read = this.fields(names);
    const places = new Map(names.map((name, i) => [name, i]));
    return (event) => {
      const found = read(event);
      const row = start(event);
      for (const i of Uint32Array.from(found.keys(), (name) => places.get(name) as number).sort())
        row.set(names[i], found.get(names[i]) as Value);
      return row;
    };
  }
}
