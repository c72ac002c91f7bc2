/** Calls a collector, logidx's or Splunk's, and says what its replies mean. */

import { text as textOf } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { LogidxError, reasonAndRemedy } from '../../base/errors.js';
import { printable } from '../../base/text.js';
import { BATCH_HEADER, CHANNEL_HEADER, COLLECTOR, LOGIDX_HEADER } from '../../wire/hec.js';
import { type Call, type Client, isTlsFault } from '../http-client.js';
import { BYTES, forSplunk } from './envelope.js';
import type { Request } from './parcels.js';

const REPLY_MILLISECONDS = 120_000;
/** Once told to stop, it waits this long for the replies and acknowledgements that are due. */
const LAST_REPLY_MILLISECONDS = 5000;
const CODE = { invalidFormat: 6, incorrectIndex: 7, eventRequired: 12, eventBlank: 13, badFields: 15 } as const;
const EVENT_FAULTS: readonly unknown[] = [CODE.invalidFormat, CODE.eventRequired, CODE.eventBlank, CODE.badFields];

interface Reply {
  readonly status: number;
  readonly isLogidx: boolean;
  readonly said: {
    code?: number;
    text?: string;
    detail?: string;
    ackId?: number;
    acks?: Record<string, boolean>;
    'invalid-event-number'?: number;
  };
}

/** What became of a request. Its `ackId`, if any, is of the events that were taken. */
export type Answer =
  | { readonly kind: 'taken'; readonly ackId?: number }
  /** The first `taken` events were taken. The one at `refused`, if that is given, never will be. */
  | {
      readonly kind: 'part';
      readonly taken: number;
      readonly refused?: number;
      readonly ackId?: number;
      readonly reason: string;
    }
  /** Nothing was taken, and smaller requests may be. */
  | { readonly kind: 'split'; readonly isTooLarge: boolean; readonly reason: string };

/** A failure that trying again may mend. */
export class Outage extends Error {
  constructor(
    message: string,
    /** Whether the collector may have taken the request all the same. */
    readonly isInDoubt = false,
  ) {
    super(message);
  }
}

export class CollectorClient {
  private readonly underWay = new Set<AbortController>();
  /** A load balancer sets these, so that acknowledgements are asked of the server that took the events. */
  private readonly cookies = new Map<string, string>();
  /** Asked again after an outage. */
  private isLogidx: boolean | undefined;
  private hasAnswered = false;
  private isOutOfTime = false;

  constructor(
    private readonly client: Client,
    readonly signal: AbortSignal,
  ) {
    const giveUp = (): void => {
      this.isOutOfTime = true;
      for (const controller of this.underWay) controller.abort();
    };
    signal.addEventListener('abort', () => setTimeout(giveUp, LAST_REPLY_MILLISECONDS).unref());
  }

  get url(): string {
    return this.client.url;
  }

  async post({ sender, number, envelopes }: Request, channel: string): Promise<Answer> {
    if (this.isLogidx === undefined) {
      const health = await this.call('/health', channel, {});
      // A proxy in front of a server that is down says nothing of what that server is.
      if (health.status >= 500 && health.said.code === undefined) throw this.busy(health);
      this.isLogidx = health.isLogidx;
    }
    const body = gzipSync(Buffer.from(this.isLogidx ? envelopes : forSplunk(envelopes), BYTES), { level: 1 });
    const headers = {
      'content-type': 'application/json',
      'content-encoding': 'gzip',
      [BATCH_HEADER]: `${sender}/${number}`,
    };
    const reply = await this.call('/event', channel, { body, headers });
    this.mustBeServed(reply);
    const answer = answerIn(reply);
    if (answer) return answer;
    throw new LogidxError('BAD_OPTION', {
      message: `${this.url} refuses the events (${describe(reply)}).`,
      remedy: 'Check the URL, --index and what the token may do, and run this again. Nothing is lost.',
    });
  }

  /** Those of the ids whose events are indexed; undefined if the collector knows nothing of the channel. */
  async acknowledged(ids: readonly number[], channel: string): Promise<number[] | undefined> {
    const reply = await this.call('/ack', channel, { body: JSON.stringify({ acks: ids }) });
    this.mustBeServed(reply);
    if (reply.status === 400) return undefined;
    if (reply.status !== 200) throw this.busy(reply);
    return ids.filter((id) => reply.said.acks?.[id]);
  }

  private mustBeServed(reply: Reply): void {
    const { status, said } = reply;
    if (status >= 500 || status === 429 || status === 408) throw this.busy(reply);
    if (status === 401 || (status === 403 && !said.detail)) throw this.client.refusedToken();
  }

  private async call(path: string, channel: string, { body, headers }: Call): Promise<Reply> {
    if (this.isOutOfTime) throw this.signal.reason;
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(new Error('no answer')), REPLY_MILLISECONDS);
    this.underWay.add(controller);
    try {
      const cookie = this.cookies.size > 0 && { cookie: [...this.cookies.values()].join('; ') };
      const call = { body, headers: { ...headers, ...cookie, [CHANNEL_HEADER]: channel }, signal: controller.signal };
      const reply = await this.client.call(COLLECTOR + path, call);
      this.hasAnswered = true;
      for (const line of reply.headers['set-cookie'] ?? []) this.cookies.set(line.split('=')[0], line.split(';')[0]);
      return {
        status: reply.statusCode ?? 0,
        isLogidx: LOGIDX_HEADER in reply.headers,
        said: parsed(await textOf(reply)),
      };
    } catch (error) {
      const failure = error instanceof LogidxError ? error : this.client.unreachable(error);
      // TLS that has never worked is set up wrongly. Later, the server may be renewing its certificate.
      if (failure.code !== 'STORE_IO' || (isTlsFault(failure) && !this.hasAnswered)) throw failure;
      this.isLogidx = undefined;
      throw new Outage(reasonAndRemedy(failure), path === '/event');
    } finally {
      clearTimeout(timer);
      this.underWay.delete(controller);
    }
  }

  private busy(reply: Reply): Outage {
    this.isLogidx = undefined;
    return new Outage(`${this.url} cannot take events now (${describe(reply)}).`, reply.said.code === undefined);
  }
}

/** Undefined if no event of the request can be sent as things are. */
function answerIn(reply: Reply): Answer | undefined {
  const { status, isLogidx, said } = reply;
  const { code, 'invalid-event-number': number = -1 } = said;
  // logidx's 200 is its acknowledgement. Splunk's means only that it has read the events.
  const ackId = isLogidx ? undefined : said.ackId;
  const reason = describe(reply);
  if (status === 200 && code !== undefined) return { kind: 'taken', ackId };
  if (status === 413) return { kind: 'split', isTooLarge: true, reason };
  if (status !== 400) return undefined;
  // Splunk counts a wrong index from 1. The rest, which have the same index, then fail at their first.
  if (code === CODE.incorrectIndex && number > 1 && !isLogidx)
    return { kind: 'part', taken: number - 1, ackId, reason };
  if (!EVENT_FAULTS.includes(code)) return undefined;
  // Splunk keeps the events before a bad one, and logidx none of a numbered batch.
  if (Number.isInteger(number) && number >= 0)
    return { kind: 'part', taken: isLogidx ? 0 : number, refused: number, ackId, reason };
  // With no number, logidx means the request as a whole. From another collector, halving finds the event.
  return code === CODE.invalidFormat && isLogidx ? undefined : { kind: 'split', isTooLarge: false, reason };
}

function parsed(text: string): Reply['said'] {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function describe({ status, said }: Reply): string {
  return printable([`HTTP ${status}`, said.text, said.detail?.replace(/\.$/, '')].filter(Boolean).join(': '));
}
