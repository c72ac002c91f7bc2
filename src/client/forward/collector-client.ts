/** Calls an HTTP Event Collector, logidx's or Splunk's, and interprets its replies. */

import { text as textOf } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { LogidxError, reasonAndRemedy, refuseOption } from '../../base/errors.js';
import { printable } from '../../base/text.js';
import { BATCH_HEADER, CHANNEL_HEADER, COLLECTOR, LOGIDX_HEADER } from '../../wire/hec.js';
import { type CallOptions, type Client, isTlsError } from '../http-client.js';
import type { Request } from './batch-files.js';
import { BYTES, forSplunk } from './envelope.js';

const REPLY_MILLISECONDS = 120_000;
/** After the signal to stop, outstanding replies and acknowledgements are awaited for this long. */
const LAST_REPLY_MILLISECONDS = 5000;
const CODE = { invalidFormat: 6, incorrectIndex: 7, eventRequired: 12, eventBlank: 13, badFields: 15 } as const;
const BAD_EVENT_CODES: readonly unknown[] = [CODE.invalidFormat, CODE.eventRequired, CODE.eventBlank, CODE.badFields];

interface Reply {
  readonly status: number;
  readonly isLogidx: boolean;
  readonly json: {
    code?: number;
    text?: string;
    detail?: string;
    ackId?: number;
    acks?: Record<string, boolean>;
    'invalid-event-number'?: number;
  };
}

/** The outcome of a request. Its `ackId`, if any, covers the events that were accepted. */
export type Answer =
  | { readonly kind: 'taken'; readonly ackId?: number }
  /** The first `taken` events were accepted. The event at `refused`, if that is given, never will be. */
  | {
      readonly kind: 'part';
      readonly taken: number;
      readonly refused?: number;
      readonly ackId?: number;
      readonly reason: string;
    }
  /** Nothing was accepted, but smaller requests might be. */
  | { readonly kind: 'split'; readonly isTooLarge: boolean; readonly reason: string };

/** A temporary failure, after which the request is retried. */
export class Outage extends Error {
  constructor(
    message: string,
    /** Whether the collector may have accepted the request despite the failure. */
    readonly isInDoubt = false,
  ) {
    super(message);
  }
}

export class CollectorClient {
  private readonly inFlight = new Set<AbortController>();
  /** A load balancer's sticky-session cookies, so that acknowledgements are polled from the right server. */
  private readonly cookies = new Map<string, string>();
  /** Undefined until the health endpoint has been asked, and again after each outage. */
  private isLogidx: boolean | undefined;
  private hasAnswered = false;
  private isOutOfTime = false;

  constructor(
    private readonly client: Client,
    readonly signal: AbortSignal,
  ) {
    const giveUp = (): void => {
      this.isOutOfTime = true;
      for (const controller of this.inFlight) controller.abort();
    };
    signal.addEventListener('abort', () => setTimeout(giveUp, LAST_REPLY_MILLISECONDS).unref());
  }

  get url(): string {
    return this.client.url;
  }

  async post({ sender, number, envelopes }: Request, channel: string): Promise<Answer> {
    if (this.isLogidx === undefined) {
      const health = await this.call('/health', channel, {});
      // This error comes from a proxy whose server is down, so it does not show what kind of server that is.
      if (health.status >= 500 && health.json.code === undefined) throw this.busy(health);
      this.isLogidx = health.isLogidx;
    }
    const body = gzipSync(Buffer.from(this.isLogidx ? envelopes : forSplunk(envelopes), BYTES), { level: 1 });
    const headers = {
      'content-type': 'application/json',
      'content-encoding': 'gzip',
      [BATCH_HEADER]: `${sender}/${number}`,
    };
    const reply = await this.call('/event', channel, { body, headers });
    this.throwIfUnavailable(reply);
    const answer = answerIn(reply);
    if (answer) return answer;
    refuseOption(
      `${this.url} refuses the events (${describe(reply)}).`,
      'Check the URL, --index and what the token may do, and run this again. Nothing is lost.',
    );
  }

  /** Resolves to the ids whose events are indexed, or to undefined if the collector does not know the channel. */
  async acknowledged(ids: readonly number[], channel: string): Promise<number[] | undefined> {
    const reply = await this.call('/ack', channel, { body: JSON.stringify({ acks: ids }) });
    this.throwIfUnavailable(reply);
    if (reply.status === 400) return undefined;
    if (reply.status !== 200) throw this.busy(reply);
    return ids.filter((id) => reply.json.acks?.[id]);
  }

  private throwIfUnavailable(reply: Reply): void {
    const { status, json } = reply;
    if (status >= 500 || status === 429 || status === 408) throw this.busy(reply);
    if (status === 401 || (status === 403 && !json.detail)) throw this.client.refusedToken();
  }

  private async call(path: string, channel: string, { body, headers }: CallOptions): Promise<Reply> {
    if (this.isOutOfTime) throw this.signal.reason;
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(new Error('no answer')), REPLY_MILLISECONDS);
    this.inFlight.add(controller);
    try {
      const cookie = this.cookies.size > 0 && { cookie: [...this.cookies.values()].join('; ') };
      const call = { body, headers: { ...headers, ...cookie, [CHANNEL_HEADER]: channel }, signal: controller.signal };
      const reply = await this.client.call(COLLECTOR + path, call);
      this.hasAnswered = true;
      for (const line of reply.headers['set-cookie'] ?? []) this.cookies.set(line.split('=')[0], line.split(';')[0]);
      return {
        status: reply.statusCode ?? 0,
        isLogidx: LOGIDX_HEADER in reply.headers,
        json: parseJson(await textOf(reply)),
      };
    } catch (error) {
      const failure = error instanceof LogidxError ? error : this.client.unreachable(error);
      // If TLS has never worked, it is misconfigured. A later failure may only be a certificate being renewed.
      if (failure.code !== 'STORE_IO' || (isTlsError(failure) && !this.hasAnswered)) throw failure;
      this.isLogidx = undefined;
      throw new Outage(reasonAndRemedy(failure), path === '/event');
    } finally {
      clearTimeout(timer);
      this.inFlight.delete(controller);
    }
  }

  private busy(reply: Reply): Outage {
    this.isLogidx = undefined;
    return new Outage(`${this.url} cannot take events now (${describe(reply)}).`, reply.json.code === undefined);
  }
}

/** Undefined if the reply rejects the request as a whole, so that neither retrying nor splitting would help. */
function answerIn(reply: Reply): Answer | undefined {
  const { status, isLogidx, json } = reply;
  const { code, 'invalid-event-number': number = -1 } = json;
  // logidx's 200 is its acknowledgement. Splunk's means only that it has read the events.
  const ackId = isLogidx ? undefined : json.ackId;
  const reason = describe(reply);
  if (status === 200 && code !== undefined) return { kind: 'taken', ackId };
  if (status === 413) return { kind: 'split', isTooLarge: true, reason };
  if (status !== 400) return undefined;
  // For a wrong index, Splunk counts from 1. The rest have the same index, so their retry fails at its first event.
  if (code === CODE.incorrectIndex && number > 1 && !isLogidx)
    return { kind: 'part', taken: number - 1, ackId, reason };
  if (!BAD_EVENT_CODES.includes(code)) return undefined;
  // Splunk keeps the events before a bad one, whereas logidx keeps nothing of a numbered batch.
  if (Number.isInteger(number) && number >= 0)
    return { kind: 'part', taken: isLogidx ? 0 : number, refused: number, ackId, reason };
  // With no event number, logidx means the whole request. For another collector, bisecting finds the bad event.
  return code === CODE.invalidFormat && isLogidx ? undefined : { kind: 'split', isTooLarge: false, reason };
}

function parseJson(text: string): Reply['json'] {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function describe({ status, json }: Reply): string {
  return printable([`HTTP ${status}`, json.text, json.detail?.replace(/\.$/, '')].filter(Boolean).join(': '));
}
