/** What a search and all of its subsearches share: one moment, one zone, one snapshot of the store, one funnel. */

import type { Environment, Output, ParseContext, Pipeline, TimeRange } from '../spl/environment.js';
import { Parser } from '../spl/parse.js';
import { readSnapshot, type StoredBucket } from '../store/snapshot.js';
import type { StoreFolder } from '../store/store-folder.js';
import { parseTime } from '../time/relative-time.js';
import { type Zone, zoneNamed } from '../time/zone.js';
import { Execution } from './execution.js';
import { Funnel } from './funnel.js';
import type { Direction } from './order.js';

/** Plain data, so that a worker can have the same. */
export interface SessionSettings {
  /** Microseconds. */
  readonly now: number;
  readonly zoneName: string | undefined;
  /** The range asked for outside the query. */
  readonly requested: TimeRange;
  readonly direction: Direction;
  readonly scan: boolean;
  /** Fixes the number of worker threads. */
  readonly workers?: number;
  readonly maxWaitingBytes?: number;
}

export class Session implements ParseContext {
  readonly now: number;
  readonly zone: Zone;
  readonly funnel = new Funnel();
  readonly warnings = new Set<string>();
  private knownBuckets: StoredBucket[] | undefined;

  constructor(
    readonly store: StoreFolder,
    readonly settings: SessionSettings,
    readonly signal?: AbortSignal,
  ) {
    this.now = settings.now;
    this.zone = zoneNamed(settings.zoneName);
  }

  /** Read when first asked for, since some queries need no store. */
  get buckets(): readonly StoredBucket[] {
    this.knownBuckets ??= readSnapshot(this.store);
    return this.knownBuckets;
  }

  parseTime(text: string): number | undefined {
    return parseTime(text, this.now, this.zone);
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  parse(query: string): Pipeline {
    return new Parser(this).query(query);
  }

  run(pipeline: Pipeline): Output {
    return new Execution(this, pipeline, -1).output();
  }

  environment(range: TimeRange): Environment {
    return {
      now: this.now,
      zone: this.zone,
      range,
      parseTime: (text) => this.parseTime(text),
      warn: (message) => this.warn(message),
      run: (pipeline) => this.run(pipeline),
      parse: (query) => this.parse(query),
      parseFilter: (text) => new Parser(this).filterText(text),
    };
  }
}
