/** Evaluates an index query against a lexicon that lists events, giving the set of those that satisfy it. */

import { allEvents, countEvents, type EventSet, intersect, noEvents, subtract, unite } from '../../bucket/event-set.js';
import type { EventLexicon, Posting } from '../../bucket/reader.js';
import { type IndexQuery, isWildcard, leavesOf, type WildcardQuery } from './index-query.js';
import { keysLike, tokensLike, tokensLikeEach, valuesLike, worthOneWalk } from './lexicon-walk.js';

/** With this few events left, reading them costs less than walking the lexicon. */
const TOO_FEW_TO_WALK = 8;

interface Walked {
  readonly byQuery: ReadonlyMap<IndexQuery, readonly Posting[]>;
  readonly withLongToken: EventSet;
}

export class EventLookUp {
  /** The last required part that no event had. If there is none, the terms are in the bucket but never together. */
  missing: IndexQuery | undefined;
  /** The wildcards that share one walk, which is made when the first of them is needed. */
  private readonly together: Set<WildcardQuery>;
  private walked: Walked | undefined;

  constructor(
    private readonly lexicon: EventLexicon,
    private readonly eventCount: number,
    whole: IndexQuery,
  ) {
    this.together = new Set(worthOneWalk(leavesOf(whole).filter(isWildcard)));
  }

  /** With `within`, the answer is right only for those events, which may save reading long postings. */
  async eventsOf(query: IndexQuery, within?: EventSet): Promise<EventSet> {
    if (query.kind === 'and') return this.eventsOfAll(query.operands, within);
    if (query.kind === 'named') {
      const events = await this.eventsOf(query.operand, within);
      this.missing = countEvents(events) === 0 ? query : undefined;
      return events;
    }
    if (query.kind === 'not') {
      const events = allEvents(this.eventCount);
      subtract(events, await this.eventsOf(query.operand));
      this.missing = undefined;
      return events;
    }
    const events = noEvents(this.eventCount);
    const operands = query.kind === 'or' ? query.operands : [query];
    const keys = operands.filter((operand) => operand.kind === 'term').map(({ key }) => key);
    const found = (await this.lexicon.findAll(keys)).filter((posting) => posting !== undefined);
    await this.lexicon.addEvents(found, events);
    const walkedTogether = new Set(operands.filter((operand) => isWildcard(operand) && this.together.has(operand)));
    if (walkedTogether.size > 0) await this.addWalked([...walkedTogether], events);
    for (const operand of operands) {
      if ('operands' in operand || 'operand' in operand) unite(events, await this.eventsOf(operand, within));
      else if (operand.kind !== 'term' && !walkedTogether.has(operand))
        await this.lexicon.addEvents(await this.postingsOf(operand), events);
    }
    this.missing = countEvents(events) === 0 ? query : undefined;
    return events;
  }

  private async eventsOfAll(queries: readonly IndexQuery[], within?: EventSet): Promise<EventSet> {
    const events = allEvents(this.eventCount);
    if (within) intersect(events, within);
    let left = this.eventCount;
    for (const query of [...queries.filter((query) => !isWildcard(query)), ...queries.filter(isWildcard)]) {
      // A wildcard is never part of an exact query, so skipping it only keeps more events.
      if (left === 0 || (isWildcard(query) && left <= TOO_FEW_TO_WALK && left < this.eventCount)) break;
      intersect(events, await this.eventsOf(query, events));
      left = countEvents(events);
    }
    return events;
  }

  private async addWalked(queries: readonly IndexQuery[], events: EventSet): Promise<void> {
    if (!this.walked) {
      const { byQuery, long } = await tokensLikeEach(this.lexicon, [...this.together]);
      this.walked = { byQuery, withLongToken: noEvents(this.eventCount) };
      await this.lexicon.addEvents(long, this.walked.withLongToken);
    }
    const { byQuery, withLongToken } = this.walked;
    await this.lexicon.addEvents([...new Set(queries.flatMap((query) => byQuery.get(query) ?? []))], events);
    if (queries.some(({ kind }) => kind !== 'prefix')) unite(events, withLongToken);
  }

  private postingsOf(
    query: Exclude<IndexQuery, { kind: 'and' | 'or' | 'not' | 'named' | 'term' }>,
  ): Promise<Posting[]> {
    if (query.kind === 'keys') return keysLike(this.lexicon, query);
    return query.kind === 'values'
      ? valuesLike(this.lexicon, query.field, query.test)
      : tokensLike(this.lexicon, query.kind, query.text, query.bytes);
  }
}
