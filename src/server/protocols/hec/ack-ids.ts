/** HEC's acknowledgement ids. One is issued only for events that are durable, so every issued id is acknowledged. */

import { LruMap } from '../../../base/lru-map.js';

const MAX_CHANNELS = 50_000;

export interface AckIds {
  /** Called before events are stored, since failing afterwards would make their sender repeat them. */
  prepare?(): Promise<void>;
  issue(channel: string): number | Promise<number>;
  wasIssued(channel: string, id: number): boolean;
}

/** Counts from 0 on each channel, as Splunk does. */
export class CountedAckIds implements AckIds {
  private readonly nextIds = new LruMap<number>(MAX_CHANNELS);

  issue(channel: string): number {
    const id = this.nextIds.get(channel) ?? 0;
    this.nextIds.set(channel, id + 1);
    return id;
  }

  wasIssued(channel: string, id: number): boolean {
    return id >= 0 && id < (this.nextIds.get(channel) ?? 0);
  }
}
