/** Runs the alerts of a store's settings for as long as this process has the right to, and follows changes to them. */

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { repeat } from '../base/async/pacing.js';
import { reasonAndRemedy } from '../base/errors.js';
import type { Alert } from '../config/alerts.js';
import { CONFIG_FILE, readConfig } from '../config/config.js';
import type { StoreFolder } from '../store/store-folder.js';
import { type AlertContext, RunningAlert } from './running-alert.js';
import type { AlertState } from './state.js';

const TICK_MILLISECONDS = 200;

export class AlertRunner {
  alerts: readonly Alert[] = [];
  /** Whether this process has the right to run them. */
  isInCharge = false;
  private signature: string | undefined;
  /** A new alert sees the events that arrive from this moment: the start of this process, or a later edit. */
  private since = Date.now();
  private lastProblem = '';
  private readonly running = new Map<string, RunningAlert>();

  constructor(
    private readonly store: StoreFolder,
    private readonly context: AlertContext,
  ) {}

  /** Saves the start of each new alert. Call it before taking events, so that a crash cannot lose the first of them. */
  async prepare(): Promise<void> {
    await this.follow().catch(this.report);
  }

  /** Resolves once the signal has aborted and each job has ended. */
  async run(signal: AbortSignal): Promise<void> {
    const tick = async (): Promise<void> => {
      await this.follow().catch(this.report);
      for (const alert of signal.aborted ? [] : this.running.values()) alert.tick();
    };
    await repeat(TICK_MILLISECONDS, signal, tick, this.report);
    await this.stopAll();
    this.context.keeper.release();
  }

  private async follow(): Promise<void> {
    const { keeper } = this.context;
    const isEdited = this.reread();
    const wasInCharge = this.isInCharge;
    this.isInCharge = (this.alerts.length > 0 || this.running.size > 0) && (await keeper.claim());
    if (!this.isInCharge) return this.stopAll();
    if (wasInCharge && !isEdited && this.running.size === this.alerts.length) return;

    const states = await keeper.read();
    for (const name of new Set([...states.keys(), ...this.running.keys()])) {
      if (this.alerts.some((alert) => alert.name === name)) continue;
      await this.running.get(name)?.stop();
      this.running.delete(name);
      await keeper.write(name, undefined);
    }
    for (const alert of this.alerts) await this.start(alert, states.get(alert.name));
  }

  private async start(alert: Alert, saved: AlertState | undefined): Promise<void> {
    const running = this.running.get(alert.name);
    if (running && Boolean(running.alert.window) === Boolean(alert.window)) {
      running.alert = alert;
      return;
    }
    await running?.stop();
    const cursor = alert.window ? undefined : (saved?.cursor ?? { since: this.since });
    const state = { outbox: [], ...saved, cursor };
    if (cursor !== saved?.cursor) await this.context.keeper.write(alert.name, state).catch(this.report);
    this.running.set(alert.name, new RunningAlert(alert, state, this.context, this.report));
  }

  /** Settings that cannot be read leave the alerts as they were. Their searches then fail, and say so. */
  private reread(): boolean {
    const stats = statSync(join(this.store.path, CONFIG_FILE), { throwIfNoEntry: false });
    const signature = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (signature === this.signature) return false;
    this.signature = signature;
    // An editor may empty or remove the file for a moment as it saves, and that must not drop every alert's state.
    if (!stats?.size && this.alerts.length > 0) return false;
    this.alerts = readConfig(this.store).alerts ?? [];
    this.since = Math.max(this.since, Math.min(stats?.ctimeMs ?? 0, Date.now()));
    return true;
  }

  private async stopAll(): Promise<void> {
    await Promise.all(Array.from(this.running.values(), (alert) => alert.stop()));
    this.running.clear();
  }

  private readonly report = (error: unknown): void => {
    const problem = `Alerts: ${reasonAndRemedy(error)}`;
    if (problem !== this.lastProblem) this.context.warn(problem);
    this.lastProblem = problem;
  };
}
