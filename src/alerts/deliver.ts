/**
 * Posts a finding.
 *
 * Invariant: no part of a URL is in an error. So an error is made only of a status or a code, and never of a message
 * from `fetch` or from the receiver, which could quote it.
 */

import { STATUS_CODES } from 'node:http';
import { unescape as decoded } from 'node:querystring';
import type { Alert } from '../config/alerts.js';
import { alertmanagerBody, webhookBody } from './messages.js';
import type { Pending } from './state.js';

const POST_MILLISECONDS = 15_000;
const ALERTS_PATH = '/api/v2/alerts';

/** Resolves to the reason why the finding was not delivered, if it was not. */
export async function deliver(
  alert: Alert,
  { to, finding }: Pending,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const url = new URL(alert[to] as string);
  const credentials = `${decoded(url.username)}:${decoded(url.password)}`;
  Object.assign(url, { username: '', password: '' });
  if (to === 'alertmanager') url.pathname = url.pathname.replace(/\/*(?:\/api\/v[12]\/alerts\/?)?$/, ALERTS_PATH);
  const name = to === 'webhook' ? 'The webhook' : 'Alertmanager';
  const timeout = AbortSignal.timeout(POST_MILLISECONDS);
  try {
    const { ok, status, body } = await fetch(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(credentials !== ':' && { authorization: `Basic ${Buffer.from(credentials).toString('base64')}` }),
      },
      body: JSON.stringify(
        to === 'webhook' ? webhookBody(alert, finding) : alertmanagerBody(alert, finding, Date.now()),
      ),
      // A redirect would turn the post into a GET, or send the logs to another host.
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    await body?.cancel();
    return ok ? undefined : `${name} answered ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
  } catch (error) {
    if (timeout.aborted) return `${name} did not answer in ${POST_MILLISECONDS / 1000} s.`;
    const code = (error as { cause?: { code?: unknown } }).cause?.code;
    return `${name} could not be reached${typeof code === 'string' ? ` (${code})` : ''}.`;
  }
}
