/** Sends a batch to a collector, logidx's or Splunk's, again and again until it is acknowledged. */

import { randomUUID } from 'node:crypto';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { LogidxError, reasonAndRemedy } from '../../base/errors.js';
import type { Call, Client } from '../client.js';
import { BATCH_HEADER, CHANNEL_HEADER, COLLECTOR, LOGIDX_HEADER } from '../hec/protocol.js';
import type { Receipt } from '../intake/batch.js';
import { BYTES, forSplunk } from './envelope.js';

const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 5000;
const REPLY_MILLISECONDS = 120_000;
/** Once told to stop, it waits this long for the replies that are due. */
const LAST_REPLY_MILLISECONDS = 5000;
const ACK_MILLISECONDS = 300_000;
const ACK_PAUSE_MILLISECONDS = 250;

interface Reply {
  readonly status: number;
  readonly isLogidx: boolean;
  readonly said: { code?: number; text?: string; detail?: string; ackId?: number; acks?: Record<string, boolean> };
}

export class CollectorClient {
  private readonly channel = randomUUID();
  private readonly underWay = new Set<AbortController>();
  /** Asked again after an outage. */
  private isLogidx: boolean | undefined;
  private trouble: string | undefined;
  private isOutOfTime = false;

  constructor(
    private readonly client: Client,
    private readonly signal: AbortSignal,
    private readonly say: (message: string) => void,
  ) {
    const giveUp = (): void => {
      this.isOutOfTime = true;
      for (const controller of this.underWay) controller.abort();
    };
    signal.addEventListener('abort', () => setTimeout(giveUp, LAST_REPLY_MILLISECONDS).unref());
  }

  /** Throws if trying again cannot help, and with the signal's reason if it is stopped first. */
  async deliver(envelopes: string, receipt: Receipt): Promise<void> {
    for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MILLISECONDS)) {
      const trouble = await this.attempt(envelopes, receipt).catch((error: unknown) => this.outageIn(error));
      if (trouble === undefined) break;
      this.signal.throwIfAborted();
      this.isLogidx = undefined;
      if (trouble !== this.trouble) this.say(`${trouble} It will be tried again until it works.`);
      this.trouble = trouble;
      // Forwarders that lost the server together should not all come back together.
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal: this.signal }).catch(() =>
        this.signal.throwIfAborted(),
      );
    }
    if (this.trouble) this.say(`${this.client.url} is taking events again.`);
    this.trouble = undefined;
  }

  /** Resolves to what went wrong, if anything did. */
  private async attempt(envelopes: string, { sender, number }: Receipt): Promise<string | undefined> {
    if (this.isLogidx === undefined) {
      const health = await this.call('/health', {});
      // A proxy in front of a server that is down says nothing of what that server is.
      if (health.status >= 500 && health.said.code === undefined) return this.busy(health);
      this.isLogidx = health.isLogidx;
    }
    const body = gzipSync(Buffer.from(this.isLogidx ? envelopes : forSplunk(envelopes), BYTES), { level: 1 });
    const headers = {
      'content-type': 'application/json',
      'content-encoding': 'gzip',
      [BATCH_HEADER]: `${sender}/${number}`,
    };
    const reply = await this.call('/event', { body, headers });
    const { status, said, isLogidx } = reply;
    if (status >= 500 || status === 429 || status === 408) return this.busy(reply);
    if (status === 401 || (status === 403 && !said.detail)) throw this.client.refusedToken();
    if (status !== 200 || said.code === undefined) {
      throw new LogidxError('BAD_OPTION', {
        message: `${this.client.url} refuses the events (${describe(reply)}).`,
        remedy: 'Check the URL, --index and what the token may do, and run this again. Nothing is lost.',
      });
    }
    return isLogidx || said.ackId === undefined ? undefined : this.awaitAck(said.ackId);
  }

  /** Splunk's 200 means only that it has read the events. */
  private async awaitAck(id: number): Promise<string | undefined> {
    for (const deadline = Date.now() + ACK_MILLISECONDS; Date.now() < deadline; await sleep(ACK_PAUSE_MILLISECONDS)) {
      const reply = await this.call('/ack', { body: JSON.stringify({ acks: [id] }) });
      if (reply.said.acks?.[id]) return undefined;
      if (reply.status !== 200) return this.busy(reply);
    }
    return `${this.client.url} has not acknowledged a batch in five minutes.`;
  }

  private async call(path: string, { body, headers }: Call): Promise<Reply> {
    if (this.isOutOfTime) throw this.signal.reason;
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(new Error('no answer')), REPLY_MILLISECONDS);
    this.underWay.add(controller);
    try {
      const call = { body, headers: { ...headers, [CHANNEL_HEADER]: this.channel }, signal: controller.signal };
      const reply = await this.client.call(COLLECTOR + path, call);
      return {
        status: reply.statusCode ?? 0,
        isLogidx: LOGIDX_HEADER in reply.headers,
        said: parsed(await textOf(reply)),
      };
    } finally {
      clearTimeout(timer);
      this.underWay.delete(controller);
    }
  }

  private busy(reply: Reply): string {
    return `${this.client.url} cannot take events now (${describe(reply)}).`;
  }

  private outageIn(error: unknown): string {
    if (error instanceof LogidxError && error.code !== 'STORE_IO') throw error;
    return reasonAndRemedy(error instanceof LogidxError ? error : this.client.unreachable(error));
  }
}

function parsed(text: string): Reply['said'] {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

function describe({ status, said }: Reply): string {
  return [`HTTP ${status}`, said.text, said.detail?.replace(/\.$/, '')].filter(Boolean).join(': ');
}
