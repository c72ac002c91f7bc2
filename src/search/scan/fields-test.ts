/** A part of a clause that tests only fields. The matcher judges it once for each combination of their values in a block. */

import { type EventSet, isEmpty, noEvents } from '../../bucket/event-set.js';
import type { Stream } from '../../event/events.js';
import { indexedValue, ownName, type Value } from '../../fields/event-fields.js';
import type { FieldSet } from '../../knowledge/derivation.js';
import { type Clause, testedFields, testsOf } from '../../match/clause.js';
import { compileMatcher, type Matcher } from '../../match/matcher.js';
import type { BlockQuery } from '../prune/block-query.js';
import { pruningOf } from '../prune/clause-query.js';
import { withLists } from '../prune/list-query.js';
import { vectorSources } from './derived-vectors.js';
import { type OpenBlock, readVectors, type VectorSource } from './field-vectors.js';

interface Subject {
  readonly values: (Value | undefined)[];
  stream: Stream | undefined;
}

export class FieldsTest {
  /** Undefined if some field can be read only from whole events. */
  private readonly fields: readonly VectorSource[] | undefined;
  private readonly readsStream: boolean;
  private readonly matches: Matcher<Subject>;
  private knownQuery: BlockQuery | undefined;

  /** Without `readsColumns`, the test judges no row. */
  constructor(
    private readonly clause: Clause,
    private readonly readers: FieldSet,
    readsColumns: boolean,
  ) {
    const names = testedFields(clause);
    this.fields = readsColumns ? vectorSources(readers, names) : undefined;
    this.readsStream = testsOf(clause).some(({ kind }) => kind === 'indexed');
    this.matches = !this.fields
      ? () => false
      : compileMatcher<Subject>(clause, {
          field(name) {
            const position = names.indexOf(name);
            return ({ values }) => values[position];
          },
          indexedField: (name) => (subject) => indexedValue(subject.stream as Stream, ownName(name)),
        });
  }

  /** Every event that passes the test satisfies this. */
  get query(): BlockQuery {
    this.knownQuery ??= { kind: 'words', query: withLists(pruningOf(this.clause, this.readers).indexQuery) };
    return this.knownQuery;
  }

  /** `judged` are those of the rows for which the columns give every field, and `passed` those of them that match. */
  async judge(open: OpenBlock, rows: EventSet, isCheapOnly: boolean): Promise<{ judged: EventSet; passed: EventSet }> {
    const { block } = open;
    const wanted = this.fields ? rows : noEvents(block.count);
    const { rows: judged, vectors } = await readVectors(open, this.fields ?? [], wanted, isCheapOnly);
    if (isEmpty(judged)) return { judged: judged.slice(), passed: noEvents(block.count) };
    const subject: Subject = { values: [], stream: undefined };
    if (vectors.length === 1 && !this.readsStream) {
      const [{ ids, values }] = vectors;
      const passes = (id: number): boolean => {
        subject.values[0] = values[id];
        return this.matches(subject);
      };
      return { judged: judged.slice(), passed: block.rowsWhere(judged, ids, passes) };
    }
    const ofStreams = this.readsStream ? await block.streams() : undefined;
    const keys = [...vectors.map(({ ids }) => ids), ...(ofStreams ? [ofStreams.ids] : [])];
    const { ids, firsts } = block.group(judged, keys);
    const views = keys.map((key) => key.view());
    const verdicts = new Uint8Array(firsts.length);
    for (let group = 0; group < firsts.length; group++) {
      const row = firsts[group];
      for (let i = 0; i < vectors.length; i++) subject.values[i] = vectors[i].values[views[i][row]];
      subject.stream = ofStreams?.streams[views[vectors.length][row]];
      verdicts[group] = Number(this.matches(subject));
    }
    return { judged: judged.slice(), passed: block.rowsWhere(judged, ids, (id) => verdicts[id] === 1) };
  }
}
