import { allEvents, countEvents, type EventSet, intersect, noEvents, subtract, unite } from '../../bucket/event-set.js';
import type { Lexicon, Posting } from '../../bucket/reader.js';
import type { IndexQuery, WildcardNeed } from './index-query.js';
import { tokensLike, tokensLikeEach, valuesLike, worthOneWalk } from './lexicon-walk.js';

/** With this few events left, reading them costs less than walking the lexicon. */
const TOO_FEW_TO_WALK = 8;

const walksTokens = (need: IndexQuery): need is WildcardNeed =>
  need.kind === 'prefix' || need.kind === 'suffix' || need.kind === 'infix';

function wildcardsOf(need: IndexQuery): WildcardNeed[] {
  if ('operands' in need) return need.operands.flatMap(wildcardsOf);
  if ('operand' in need) return wildcardsOf(need.operand);
  return walksTokens(need) ? [need] : [];
}

interface Walked {
  readonly byNeed: ReadonlyMap<IndexQuery, readonly Posting[]>;
  readonly withLongToken: EventSet;
}

export class LexiconLookUp {
  /** The last required part that no event had. If there is none, the terms are in the bucket but never together. */
  missing: IndexQuery | undefined;
  /** The wildcards that share one walk, which is made when the first of them is needed. */
  private readonly together: Set<WildcardNeed>;
  private walked: Walked | undefined;

  constructor(
    private readonly lexicon: Lexicon,
    private readonly eventCount: number,
    whole: IndexQuery,
  ) {
    this.together = new Set(worthOneWalk(wildcardsOf(whole)));
  }

  async eventsOf(need: IndexQuery): Promise<EventSet> {
    if (need.kind === 'and') return this.eventsOfAll(need.operands);
    if (need.kind === 'named') {
      const events = await this.eventsOf(need.operand);
      this.missing = countEvents(events) === 0 ? need : undefined;
      return events;
    }
    if (need.kind === 'not') {
      const events = allEvents(this.eventCount);
      subtract(events, await this.eventsOf(need.operand));
      this.missing = undefined;
      return events;
    }
    const events = noEvents(this.eventCount);
    const operands = need.kind === 'or' ? need.operands : [need];
    const keys = operands.filter((operand) => operand.kind === 'term').map(({ key }) => key);
    await this.lexicon.addEvents(await this.lexicon.findAll(keys), events);
    const walkedTogether = new Set(operands.filter((operand) => walksTokens(operand) && this.together.has(operand)));
    if (walkedTogether.size > 0) await this.addWalked([...walkedTogether], events);
    for (const operand of operands) {
      if ('operands' in operand || 'operand' in operand) unite(events, await this.eventsOf(operand));
      else if (operand.kind !== 'term' && !walkedTogether.has(operand))
        await this.lexicon.addEvents(await this.postingsOf(operand), events);
    }
    this.missing = countEvents(events) === 0 ? need : undefined;
    return events;
  }

  private async eventsOfAll(needs: readonly IndexQuery[]): Promise<EventSet> {
    const events = allEvents(this.eventCount);
    let left = this.eventCount;
    for (const need of [...needs.filter((need) => !walksTokens(need)), ...needs.filter(walksTokens)]) {
      // A wildcard is never part of an exact query, so skipping it only keeps more events.
      if (left === 0 || (walksTokens(need) && left <= TOO_FEW_TO_WALK && left < this.eventCount)) break;
      intersect(events, await this.eventsOf(need));
      left = countEvents(events);
    }
    return events;
  }

  private async addWalked(needs: readonly IndexQuery[], events: EventSet): Promise<void> {
    if (!this.walked) {
      const { byNeed, long } = await tokensLikeEach(this.lexicon, [...this.together]);
      this.walked = { byNeed, withLongToken: noEvents(this.eventCount) };
      await this.lexicon.addEvents(long, this.walked.withLongToken);
    }
    const { byNeed, withLongToken } = this.walked;
    await this.lexicon.addEvents([...new Set(needs.flatMap((need) => byNeed.get(need) ?? []))], events);
    if (needs.some(({ kind }) => kind !== 'prefix')) unite(events, withLongToken);
  }

  private postingsOf(need: Exclude<IndexQuery, { kind: 'and' | 'or' | 'not' | 'named' | 'term' }>): Promise<Posting[]> {
    return need.kind === 'values'
      ? valuesLike(this.lexicon, need.field, need.test)
      : tokensLike(this.lexicon, need.kind, need.text, need.bytes);
  }
}
