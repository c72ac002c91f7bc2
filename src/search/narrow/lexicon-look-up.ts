import { allEvents, type EventSet, intersect, isEmpty, noEvents, subtract, unite } from '../../bucket/event-set.js';
import { countSet, type Posting } from '../../bucket/reader-kernel.js';
import type { Tsidx } from '../../bucket/tsidx.js';
import { tokensLike, valuesLike } from './lexicon-walk.js';
import type { Need } from './need.js';

/** With this few events left, reading them costs less than walking the lexicon. */
const TOO_FEW_TO_WALK = 8;

const walksTokens = ({ kind }: Need): boolean => kind === 'prefix' || kind === 'suffix' || kind === 'infix';

export class LexiconLookUp {
  /** The last required part that no event had. If there is none, the terms are here but never together. */
  missing: Need | undefined;

  constructor(
    private readonly tsidx: Tsidx,
    private readonly eventCount: number,
  ) {}

  async eventsOf(need: Need): Promise<EventSet> {
    if (need.kind === 'and') return this.eventsOfAll(need.operands);
    if (need.kind === 'named') {
      const events = await this.eventsOf(need.operand);
      this.missing = isEmpty(events) ? need : undefined;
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
    await this.tsidx.addEvents(await this.tsidx.findAll(keys), events);
    for (const operand of operands) {
      if ('operands' in operand || 'operand' in operand) unite(events, await this.eventsOf(operand));
      else if (operand.kind !== 'term') await this.tsidx.addEvents(await this.postingsOf(operand), events);
    }
    this.missing = isEmpty(events) ? need : undefined;
    return events;
  }

  private async eventsOfAll(needs: readonly Need[]): Promise<EventSet> {
    const events = allEvents(this.eventCount);
    let left = this.eventCount;
    for (const need of [...needs.filter((need) => !walksTokens(need)), ...needs.filter(walksTokens)]) {
      // A walk is never part of an exact need, so leaving it out only keeps more.
      if (left === 0 || (walksTokens(need) && left <= TOO_FEW_TO_WALK && left < this.eventCount)) break;
      intersect(events, await this.eventsOf(need));
      left = countSet(events);
    }
    return events;
  }

  private postingsOf(need: Exclude<Need, { kind: 'and' | 'or' | 'not' | 'named' | 'term' }>): Promise<Posting[]> {
    return need.kind === 'values'
      ? valuesLike(this.tsidx, need.field, need.test)
      : tokensLike(this.tsidx, need.kind, need.text, need.bytes);
  }
}
