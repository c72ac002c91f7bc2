/** The JSON that a finding is posted as. Log text in it cannot become a link, a mention or a format. */

import { formatCount, plural, printable } from '../base/text.js';
import { type Alert, parseInterval } from '../config/alerts.js';
import type { Result } from '../search/options.js';
import { reportsEvents } from './decide.js';
import { cut } from './evaluate.js';
import type { Finding } from './state.js';

/** Slack splits a longer message, and the rest would be outside its code block. */
const MAX_TEXT_CHARACTERS = 3000;
const MAX_LINE_CHARACTERS = 300;
/** Longer than Alertmanager waits by default before it tells of a new alert in a group. */
const MIN_LIFE_MILLISECONDS = 15 * 60_000;
const INTERVALS_OF_LIFE = 4;

export function summaryOf({ name, window, every, when }: Alert, { status, count, hasMore, isTest }: Finding): string {
  const found = hasMore ? `over ${formatCount(count)} results` : plural(count, 'result');
  const period = window ? ` in the last ${window}` : when === 'no results' || isTest ? ` in the last ${every}` : '';
  const outcome =
    status === 'failed'
      ? `the search failed${count > 0 ? `, after ${found}` : ''}`
      : `${count > 0 ? found : 'no results'}${period}`;
  return `${isTest ? 'Test of ' : ''}${name}: ${outcome}`;
}

export function linesOf({ rows, error, warnings = [] }: Finding): string[] {
  const lineOf = (row: Result): string =>
    String(
      row._raw ??
        Object.entries(row)
          .map(([name, value]) => `${name}=${value}`)
          .join(' '),
    );
  const oneLine = (text: string): string => printable(text.replace(/\s*\n\s*/g, ' '));
  return [
    ...(error ? [oneLine(error)] : []),
    ...warnings.map((warning) => oneLine(`warning: ${warning}`)),
    ...rows.map((row) => cut(oneLine(lineOf(row)), MAX_LINE_CHARACTERS)),
  ];
}

/** Slack, Mattermost and Google Chat show `text`. The other members are for programs. */
export function webhookBody(alert: Alert, finding: Finding): object {
  const { id, at, status, count, hasMore, rows, error, warnings, isTest } = finding;
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('`', "'");
  const details = cut(escaped(linesOf(finding).join('\n')), MAX_TEXT_CHARACTERS);
  return {
    text: escaped(summaryOf(alert, finding)) + (details ? `\n\`\`\`\n${details}\n\`\`\`` : ''),
    alert: alert.name,
    status,
    id,
    time: new Date(at).toISOString(),
    search: alert.search,
    count,
    has_more: hasMore,
    rows,
    error,
    warnings,
    test: isTest,
  };
}

/** Alertmanager's templates pass annotations to Slack as they are, and to mail, where `&lt;` would be shown. */
const defused = (text: string): string => text.replace(/<(?=[!@#]|[a-z][\w+.-]*:)/gi, '‹');

/** Alertmanager knows an alert by its labels. A failure has its own, and so has each report of new events. */
export function alertmanagerBody(alert: Alert, finding: Finding, now: number): object[] {
  const { id, status, rows, count, isTest } = finding;
  const labelsOf = (kind: string): object => ({ alertname: alert.name, status: kind });
  const life = Math.max(MIN_LIFE_MILLISECONDS, INTERVALS_OF_LIFE * (parseInterval(alert.every) as number));
  const isOnce = isTest || (status === 'firing' && reportsEvents(alert));
  const raised = {
    labels: { ...labelsOf(isTest ? 'test' : status), ...(isOnce && { id }) },
    annotations: {
      summary: summaryOf(alert, finding),
      description: defused(linesOf(finding).join('\n')),
      search: alert.search,
      count: String(count),
      rows: JSON.stringify(rows).replaceAll('<', '\\u003c'),
    },
    startsAt: new Date(now).toISOString(),
    endsAt: new Date(now + (isOnce ? MIN_LIFE_MILLISECONDS : life)).toISOString(),
  };
  // A failure says nothing of whether the alert is still firing, so it ends nothing.
  const ended =
    isOnce || status === 'failed' ? [] : ['failed', ...(status === 'calm' && !reportsEvents(alert) ? ['firing'] : [])];
  const ends = ended.map((kind) => ({ labels: labelsOf(kind), endsAt: new Date(now).toISOString() }));
  return status === 'calm' && !isTest ? ends : [raised, ...ends];
}
