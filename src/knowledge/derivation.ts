/**
 * A *derivation* is a tree that says how a field's value follows from an event's own fields.
 *
 * Invariant: `read` defines the value. `search/` walks the same tree to prune by the field and to read it from columns,
 * and must agree with it.
 */

import type { Stream } from '../event/events.js';
import { NamedField } from '../fields/column-fields.js';
import { type EventCursor, type EventFieldReader, eventFieldReader, type Value } from '../fields/event-fields.js';
import type { StreamFormats } from '../fields/stream-formats.js';
import type { Clause } from '../match/clause.js';
import type { ValueTest } from '../match/value-match.js';
import { hasAnyWord, type Words } from './required-words.js';

export type Derivation = OwnField | FirstOf | Within | Computed | Labels;

/** The fields of an event, as they stand after some of the rules. */
export interface FieldSet {
  derivationOf(name: string): Derivation;
}

/** The events that a rule applies to. */
export interface Scope extends FieldSet {
  /** Every event in the scope matches this. Unless `ofStream` says otherwise, every match is in the scope. */
  readonly clause: Clause;
  /** Whether it was declared with no condition. This is known without making its clause. */
  readonly isUnconditional: boolean;
  readonly isBuiltIn: boolean;
  /** Whether all of a stream's events are in the scope, or none. Undefined if that depends on the event. */
  ofStream(stream: Stream): boolean | undefined;
  /** Each of the stream's events that is in the scope has one of these. */
  wordsIn(stream: Stream): Words;
  readonly has: (event: EventCursor) => boolean;
}

/** A default, indexed or automatic field. */
export class OwnField {
  readonly kind = 'own';
  private reader: EventFieldReader | undefined;
  private named: NamedField | undefined;

  constructor(
    readonly name: string,
    private readonly formats: StreamFormats,
  ) {}

  get read(): EventFieldReader {
    this.reader ??= eventFieldReader(this.name, this.formats);
    return this.reader;
  }

  /** Undefined if the field can be read only from whole events. */
  get column(): NamedField | undefined {
    if (NamedField.canRead(this.name)) this.named ??= new NamedField(this.name, this.formats);
    return this.named;
  }
}

/** The first of the operands that has a value. */
export interface FirstOf {
  readonly kind: 'first';
  readonly operands: readonly Derivation[];
  /** The operands that can give a value in a stream. */
  choiceIn(stream: Stream): Choice;
  readonly read: EventFieldReader;
}

/** Dozens of rules can give one field, and most events are in none of their scopes. One test then rules them all out. */
export interface Choice {
  readonly words: readonly string[];
  /** The operands to try on an event that has one of the words, and on any other. */
  readonly withWord: readonly Derivation[];
  readonly withoutWord: readonly Derivation[];
}

export interface Within {
  readonly kind: 'within';
  readonly scope: Scope;
  /** It is made on first use, since most events are in few scopes. */
  inside(): Derivation;
  readonly outside: Derivation | undefined;
  readonly read: EventFieldReader;
}

export interface Computed extends Computation {
  readonly kind: 'computed';
  readonly read: EventFieldReader;
}

export interface Computation {
  readonly inputs: readonly Derivation[];
  /** It gives the same value for the same inputs. */
  compute(values: readonly (Value | undefined)[]): Value | undefined;
  /**
   * One of these holds in each event whose value passes the test, which is that it equals `value`. Undefined if nothing
   * is known.
   */
  causesOf?(value: string, passes: ValueTest): readonly Cause[] | undefined;
}

/** An input equals a value, by the rules of `=`. With `isInText`, the value has the words of the one that was tested. */
export interface Cause {
  readonly input: Derivation;
  readonly value: string;
  readonly isInText: boolean;
}

/** The names of the scopes that an event is in. */
export interface Labels {
  readonly kind: 'labels';
  readonly labels: readonly { readonly name: string; readonly scope: Scope }[];
  readonly read: EventFieldReader;
}

export function firstOf(derivations: readonly Derivation[]): Derivation {
  if (derivations.length === 1) return derivations[0];
  const operands = [...new Set(derivations.flatMap((part) => (part.kind === 'first' ? part.operands : [part])))];
  let last: { readonly stream: Stream; readonly choice: Choice } | undefined;
  const choiceIn = (stream: Stream): Choice => {
    if (last?.stream !== stream) last = { stream, choice: choiceOf(operands, stream) };
    return last.choice;
  };
  // No scope is compiled as long as the operands before the first of them give the value.
  const firstScoped = operands.findIndex(isScoped);
  const leading = firstScoped < 0 ? operands : operands.slice(0, firstScoped);
  const read = remembered((event) => {
    const value = readFirst(leading, 0, event);
    if (value !== undefined || firstScoped < 0) return value;
    const { words, withWord, withoutWord } = choiceIn(event.stream);
    return readFirst(hasAnyWord(event, words) ? withWord : withoutWord, firstScoped, event);
  });
  return { kind: 'first', operands, choiceIn, read };
}

/** Whether it has a value only within a scope. */
export function isScoped(derivation: Derivation): derivation is Within {
  return derivation.kind === 'within' && derivation.outside === undefined;
}

function choiceOf(operands: readonly Derivation[], stream: Stream): Choice {
  const withWord = operands.filter((operand) => !isScoped(operand) || operand.scope.ofStream(stream) !== false);
  const lists = withWord.map((operand) => (isScoped(operand) ? operand.scope.wordsIn(stream) : undefined));
  const words = [...new Set(lists.flatMap((list) => list ?? []))];
  return { words, withWord, withoutWord: withWord.filter((_, i) => lists[i] === undefined) };
}

function readFirst(operands: readonly Derivation[], from: number, event: EventCursor): Value | undefined {
  for (let i = from; i < operands.length; i++) {
    const value = operands[i].read(event);
    if (value !== undefined) return value;
  }
  return undefined;
}

export function within(scope: Scope, make: () => Derivation, outside?: Derivation): Within {
  let made: Derivation | undefined;
  const inside = (): Derivation => {
    made ??= make();
    return made;
  };
  return {
    kind: 'within',
    scope,
    inside,
    outside,
    read: (event) => (scope.has(event) ? inside() : outside)?.read(event),
  };
}

export function computed(computation: Computation): Computed {
  const { inputs, compute } = computation;
  const read = remembered((event) => compute(inputs.map((input) => input.read(event))));
  return { ...computation, kind: 'computed', read };
}

export function labelled(labels: Labels['labels']): Labels {
  const read = remembered((event) => {
    const names = [...new Set(labels.flatMap(({ name, scope }) => (scope.has(event) ? name : [])))];
    return names.length > 1 ? names : names[0];
  });
  return { kind: 'labels', labels, read };
}

/** Trees share their branches, so without this a chain of rules could take exponential time. */
function remembered(read: EventFieldReader): EventFieldReader {
  let stamp = 0;
  let value: Value | undefined;
  return (event) => {
    if (event.stamp !== stamp) [value, stamp] = [read(event), event.stamp];
    return value;
  };
}
