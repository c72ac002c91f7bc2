/** One alert while it runs: when it is due, and the two jobs that change its state, searching and delivering. */

import { serial } from '../base/async/pacing.js';
import { type Alert, parseInterval } from '../config/alerts.js';
import type { Searcher } from '../search/api.js';
import { withFinding } from './decide.js';
import { deliver } from './deliver.js';
import { evaluate } from './evaluate.js';
import { summaryOf } from './messages.js';
import {
  type AlertKeeper,
  type AlertState,
  DESTINATIONS,
  type Destination,
  type Finding,
  type Pending,
} from './state.js';

const FIRST_RETRY_MILLISECONDS = 1000;
const MAX_RETRY_MILLISECONDS = 60_000;

export interface AlertContext {
  readonly searcher: Searcher;
  readonly keeper: AlertKeeper;
  /** `say` tells what the alerts do, and `warn` what goes wrong. */
  say(message: string): void;
  warn(message: string): void;
}

export class RunningAlert {
  private searchAt: number;
  private readonly retries = { webhook: { at: 0, pause: 0 }, alertmanager: { at: 0, pause: 0 } };
  private readonly jobs = new Map<'search' | Destination, Promise<void>>();
  private readonly stopping = new AbortController();
  private readonly serially = serial();

  constructor(
    public alert: Alert,
    private state: AlertState,
    private readonly context: AlertContext,
    private readonly onFailure: (error: unknown) => void,
  ) {
    // While nothing ran, nothing may have been taken in either. That is no sign that a log has gone quiet.
    const from = alert.when === 'no results' && !alert.window ? undefined : state.last?.at;
    this.searchAt = Math.min(from ?? Date.now(), Date.now());
    if (!state.last && alert.window && alert.when !== 'no results') this.searchAt = 0;
  }

  /** Starts whatever is due. */
  tick(): void {
    const now = Date.now();
    const every = parseInterval(this.alert.every) as number;
    // The second test allows for a clock that has been put back.
    if (now >= this.searchAt + every || now < this.searchAt - every) this.start('search', () => this.search(now));
    for (const to of DESTINATIONS)
      if (now >= this.retries[to].at && this.state.outbox.some((pending) => pending.to === to))
        this.start(to, () => this.deliverTo(to));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.jobs.values());
  }

  private start(name: 'search' | Destination, job: () => Promise<void>): void {
    if (this.jobs.has(name) || this.stopping.signal.aborted) return;
    const ended = job().catch((error: unknown) => void (this.stopping.signal.aborted || this.onFailure(error)));
    this.jobs.set(
      name,
      ended.finally(() => this.jobs.delete(name)),
    );
  }

  private async search(now: number): Promise<void> {
    const { alert, context } = this;
    this.searchAt = now;
    const { finding, cursor } = await evaluate(alert, context.searcher, this.state.cursor, this.stopping.signal);
    this.report(finding);
    await this.change((state) => ({ ...withFinding(alert, state, finding), cursor: cursor ?? state.cursor }));
  }

  private report(finding: Finding): void {
    const { alert, context, state } = this;
    if (finding.status === 'firing') context.say(`Alert ${summaryOf(alert, finding)}.`);
    else if (finding.error && finding.error !== state.last?.error)
      context.warn(`Alert ${summaryOf(alert, finding)}. ${finding.error}`);
    for (const warning of finding.warnings ?? [])
      if (!state.last?.warnings?.includes(warning)) context.warn(`Alert ${alert.name}: ${warning}`);
  }

  private async deliverTo(to: Destination): Promise<void> {
    const retry = this.retries[to];
    // Findings are joined while they wait, so each is read only when its turn comes.
    const first = (): Pending | undefined => this.state.outbox.find((each) => each.to === to);
    for (let pending = first(); pending; pending = first()) {
      // This is set first, so that a state which cannot be saved does not have its findings posted at every tick.
      retry.pause = Math.min(retry.pause * 2 || FIRST_RETRY_MILLISECONDS, MAX_RETRY_MILLISECONDS);
      retry.at = Date.now() + retry.pause;
      // A finding for a destination that has since been removed is dropped.
      const error = this.alert[to] && (await deliver(this.alert, pending, this.stopping.signal));
      if (error && this.stopping.signal.aborted) return;
      if (error && error !== this.state.deliveryError) {
        this.context.warn(`Alert ${this.alert.name}: ${error} It will be tried again.`);
        await this.change((state) => ({ ...state, deliveryError: error }));
      }
      if (error) return;
      await this.change(({ outbox, deliveryError, ...state }) => {
        const left = outbox.filter((each) => each !== pending);
        return { ...state, outbox: left, deliveryError: left.length > 0 ? deliveryError : undefined };
      });
      Object.assign(retry, { at: 0, pause: 0 });
    }
  }

  /** What cannot be saved still holds for this process, so a full disk does not silence the alerts. */
  private change(next: (state: AlertState) => AlertState): Promise<void> {
    return this.serially(async () => {
      const state = next(this.state);
      await this.context.keeper.write(this.alert.name, state).catch(this.onFailure);
      this.state = state;
    });
  }
}
