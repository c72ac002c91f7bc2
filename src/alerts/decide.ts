/** Decides whom a finding is for. It does no I/O. */

import { type Alert, parseInterval } from '../config/alerts.js';
import { MAX_ROWS } from './evaluate.js';
import type { AlertState, Destination, Finding, Pending } from './state.js';

/** For each destination. Past it, a finding is added to the last that waits, so that none is lost. */
const MAX_PENDING = 10;
const FAILURE_REMINDER_MILLISECONDS = 3_600_000;

/** Such an alert reports new events, each once. Any other reports a state, which lasts until a run finds otherwise. */
export const reportsEvents = ({ window, when }: Alert): boolean => window === undefined && when !== 'no results';

export function withFinding(alert: Alert, before: AlertState, finding: Finding): AlertState {
  const { at, status } = finding;
  let { firedAt, failure, held } = before;
  const told: Finding[] = [];

  if (status === 'firing') held = held && reportsEvents(alert) ? joined(held, finding) : finding;
  else if (!reportsEvents(alert)) held = undefined;
  const throttle = parseInterval(alert.throttle ?? '') ?? 0;
  if (held && !(firedAt !== undefined && at >= firedAt && at < firedAt + throttle)) {
    told.push(held);
    [firedAt, held] = [at, undefined];
  }

  // The cursor stays, so an incomplete search finds the same rows again. More of them are news, once the throttle allows.
  const pause = failure && finding.count > failure.count ? throttle : FAILURE_REMINDER_MILLISECONDS;
  if (status !== 'failed') failure = undefined;
  else if (!failure || at >= failure.at + pause) {
    told.push(finding);
    failure = { at, count: finding.count };
  }

  const managed = toAlertmanager(alert, before, finding, told);
  const added = [...pendingFor(alert, 'webhook', told), ...pendingFor(alert, 'alertmanager', managed.findings)];
  const outbox = added.reduce((all, pending) => queued(alert, all, pending), before.outbox);
  return { ...before, last: { ...finding, rows: [] }, firedAt, failure, held, raised: managed.raised, outbox };
}

/** Alertmanager forgets a state that is not repeated, and does its own throttling of those. */
function toAlertmanager(
  alert: Alert,
  { raised = [] }: AlertState,
  finding: Finding,
  told: readonly Finding[],
): { findings: Finding[]; raised: Finding['status'][] } {
  const { status } = finding;
  const isLasting = status === 'failed' || (status === 'firing' && !reportsEvents(alert));
  const events = reportsEvents(alert) ? told.filter((each) => each.status === 'firing') : [];
  const state: Finding[] = isLasting ? [finding] : raised.length > 0 ? [{ ...finding, status: 'calm', rows: [] }] : [];
  return { findings: [...events, ...state], raised: isLasting ? [status] : [] };
}

function pendingFor(alert: Alert, to: Destination, findings: readonly Finding[]): Pending[] {
  return alert[to] ? findings.map((finding) => ({ to, finding })) : [];
}

function queued(alert: Alert, outbox: readonly Pending[], { to, finding }: Pending): readonly Pending[] {
  const waiting = outbox.filter((pending) => pending.to === to);
  const isEvents = finding.status === 'firing' && reportsEvents(alert);
  if (to === 'alertmanager' && !isEvents) {
    // An end that came straight after its start would keep Alertmanager from telling anyone. That state lapses instead.
    if (finding.status === 'calm' && waiting.length > 0) return outbox;
    const same = waiting.find((pending) => pending.finding.status === finding.status);
    return [...outbox.filter((pending) => pending !== same), { to, finding }];
  }
  // The first may be on its way, so it must stay as it is.
  const last =
    waiting.length >= MAX_PENDING && waiting.slice(1).findLast((pending) => pending.finding.status === finding.status);
  if (!last) return [...outbox, { to, finding }];
  return outbox.map((pending) =>
    pending === last ? { to, finding: isEvents ? joined(last.finding, finding) : finding } : pending,
  );
}

function joined(first: Finding, next: Finding): Finding {
  const rows = [...first.rows, ...next.rows].slice(0, MAX_ROWS);
  return { ...next, count: first.count + next.count, hasMore: first.hasMore || next.hasMore, rows };
}
