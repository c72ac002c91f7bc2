/** The names that both ends of HEC use. */

export const COLLECTOR = '/services/collector';
export const CHANNEL_HEADER = 'x-splunk-request-channel';
/** `SENDER/NUMBER`, by which a logidx server knows a batch that it has had before. */
export const BATCH_HEADER = 'x-logidx-batch';
/** On every reply of a logidx server, and no reply of Splunk. Its value is the version of what logidx adds. */
export const LOGIDX_HEADER = 'x-logidx-protocol';
export const LOGIDX_PROTOCOL = '1';

export interface IdempotencyKey {
  readonly sender: string;
  readonly number: number;
}
