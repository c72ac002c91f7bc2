/** `alerts`: lists their state, and tests one. */

import { join } from 'node:path';
import { deliver } from '../../../alerts/deliver.js';
import { evaluate } from '../../../alerts/evaluate.js';
import { linesOf, summaryOf } from '../../../alerts/messages.js';
import { type AlertState, DESTINATIONS, readStates } from '../../../alerts/state.js';
import { LogidxError, refuseOption } from '../../../base/errors.js';
import { didYouMean } from '../../../base/nearest.js';
import { formatDuration, printable } from '../../../base/text.js';
import { type Alert, parseInterval } from '../../../config/alerts.js';
import { CONFIG_FILE, readConfig } from '../../../config/config.js';
import type { Store } from '../../../index.js';
import { LocalSearcher } from '../../../search/transports/local.js';
import { EXIT } from '../../failure.js';
import type { ListFormat } from '../../flags.js';
import { printList } from '../../output/list.js';
import { shortPath } from '../../output/notices.js';
import { printLines, say, warn } from '../../output/streams.js';

/** A run may be this late, besides one interval, before the alert counts as not running. */
const GRACE_MILLISECONDS = 30_000;

interface Listed {
  readonly name: string;
  readonly state: string;
  readonly every: string;
  readonly to: readonly string[];
  readonly last_run?: string;
  readonly last_fired?: string;
  readonly results?: number;
  readonly undelivered: number;
  readonly problems: readonly string[];
}

export function alertsOf({ folder, path }: Store): readonly Alert[] {
  const { alerts = [] } = readConfig(folder);
  if (alerts.length > 0) return alerts;
  throw new LogidxError('BAD_CONFIG', {
    message: `${shortPath(join(path, CONFIG_FILE))} has no alerts.`,
    remedy:
      'Add one, such as:\n\n[[alert]]\nname = "errors"\nsearch = "_level>=error"\nevery = "1m"\nwebhook = "https://..."',
  });
}

export async function listAlerts(store: Store, format: ListFormat): Promise<void> {
  const states = readStates(store.folder);
  const items = (readConfig(store.folder).alerts ?? []).map((alert) => listed(alert, states.get(alert.name)));
  const ago = (time: string | undefined): string =>
    time ? `${formatDuration(Math.max(Date.now() - Date.parse(time), 0))} ago` : '';
  await printList(items, format, [
    { title: 'alert', cell: ({ name }) => name },
    { title: 'state', cell: ({ state }) => state },
    { title: 'every', cell: ({ every }) => every },
    { title: 'last run', cell: ({ last_run }) => ago(last_run) },
    { title: 'last fired', cell: ({ last_fired }) => ago(last_fired) },
    { title: 'undelivered', isNumeric: true, cell: ({ undelivered }) => String(undelivered) },
  ]);
  if (format === 'table')
    for (const { name, problems } of items) for (const problem of problems) warn(`${name}: ${problem}`);
  if (items.length === 0) say(`There is no [[alert]] in ${shortPath(join(store.path, CONFIG_FILE))}.`);
  if (items.some(({ state }) => state === 'not running')) say('To run alerts, start "logidx watch" or "logidx serve".');
}

function listed(alert: Alert, saved: AlertState | undefined): Listed {
  const { last, firedAt, held, outbox = [], deliveryError } = saved ?? {};
  const iso = (milliseconds: number | undefined): string | undefined =>
    milliseconds ? new Date(milliseconds).toISOString() : undefined;
  const activeAt = last?.at ?? saved?.cursor?.since ?? 0;
  const isRunning = Date.now() < activeAt + (parseInterval(alert.every) as number) * 2 + GRACE_MILLISECONDS;
  const status = held && last?.status !== 'failed' ? 'throttled' : (last?.status ?? 'starting');
  return {
    name: alert.name,
    state: isRunning ? status : 'not running',
    every: alert.every,
    to: DESTINATIONS.filter((to) => alert[to]),
    last_run: iso(last?.at),
    last_fired: iso(firedAt),
    results: last?.count,
    undelivered: outbox.length,
    problems: [last?.error, deliveryError, ...(last?.warnings ?? [])].filter((problem) => problem !== undefined),
  };
}

export async function testAlert(store: Store, name: string): Promise<void> {
  const alerts = alertsOf(store);
  const names = alerts.map((each) => each.name);
  const alert =
    alerts.find((each) => each.name === name) ??
    refuseOption(`There is no alert "${name}".`, `${didYouMean(name, names)}"logidx alerts" lists them.`);
  const found = await evaluate(alert, new LocalSearcher({ store: store.folder }), undefined);
  const finding = { ...found.finding, isTest: true };
  const verdict = { firing: 'It would fire.', calm: 'It would not fire.', failed: 'It would report the failure.' };
  await printLines([`${summaryOf(alert, finding)}. ${verdict[finding.status]}`, ...linesOf(finding)].map(printable));
  if (finding.status === 'failed') process.exitCode = EXIT.failure;
  for (const to of DESTINATIONS.filter((each) => alert[each])) {
    const error = await deliver(alert, { to, finding });
    if (error) process.exitCode = EXIT.failure;
    say(error ? `logidx: ${error}\nCheck its URL in ${CONFIG_FILE}.` : `The ${to} took the test.`);
  }
}
