/** The paths and headers of the HTTP Event Collector, which the server and the forwarder share. */

export const COLLECTOR = '/services/collector';
export const CHANNEL_HEADER = 'x-splunk-request-channel';
/** Carries an idempotency key as `SENDER/NUMBER`, by which a logidx server recognises a batch that is resent. */
export const BATCH_HEADER = 'x-logidx-batch';
/** Sent on every reply by logidx, and never by Splunk. Its value is the version of logidx's additions to HEC. */
export const LOGIDX_HEADER = 'x-logidx-protocol';
export const LOGIDX_PROTOCOL = '1';

export interface IdempotencyKey {
  readonly sender: string;
  readonly number: number;
}
