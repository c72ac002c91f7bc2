/** What is remembered of each alert, and where it is kept. The keys of these types are stored as JSON. */

import { join } from 'node:path';
import { serial } from '../base/async/pacing.js';
import { LogidxError } from '../base/errors.js';
import { readWholeFile, replaceFile, unlessMissing } from '../base/file-system.js';
import { storeError } from '../base/store-error.js';
import type { ArrivalCursor } from '../search/api.js';
import type { Result } from '../search/options.js';
import type { StoreFolder } from '../store/store-folder.js';

export const DESTINATIONS = ['webhook', 'alertmanager'] as const;
export type Destination = (typeof DESTINATIONS)[number];

/** What one run of an alert's search found. Times are in milliseconds. */
export interface Finding {
  /** The same in each attempt to deliver it, so that a receiver can drop a repeat. */
  readonly id: string;
  readonly at: number;
  readonly status: 'firing' | 'calm' | 'failed';
  readonly count: number;
  /** Whether there were more than `count`. */
  readonly hasMore?: boolean;
  /** The first few. */
  readonly rows: readonly Result[];
  readonly error?: string;
  readonly warnings?: readonly string[];
  readonly isTest?: boolean;
}

export interface Pending {
  readonly to: Destination;
  readonly finding: Finding;
}

export interface AlertState {
  /** How far an alert with no window has read. */
  readonly cursor?: ArrivalCursor;
  /** The last run's, without its rows. */
  readonly last?: Finding;
  /** When a firing, and a failure, was last put out for delivery. */
  readonly firedAt?: number;
  readonly failure?: Pick<Finding, 'at' | 'count'>;
  /** What a throttle holds back. */
  readonly held?: Finding;
  /** The lasting states that Alertmanager has been told of, and must be told the end of. */
  readonly raised?: readonly Finding['status'][];
  /** Oldest first. It is saved together with the cursor, so a restart neither loses a finding nor finds it again. */
  readonly outbox: readonly Pending[];
  readonly deliveryError?: string;
}

export type AlertStates = ReadonlyMap<string, AlertState>;

/** Lets one process at a time run a store's or a cluster's alerts, and keeps their state. */
export interface AlertKeeper {
  /** Takes or renews the right to run them. It is called often. */
  claim(): Promise<boolean>;
  read(): Promise<AlertStates>;
  /** Durable once it resolves. Undefined removes the state. */
  write(name: string, state: AlertState | undefined): Promise<void>;
  release(): void;
}

const STATE_FILE = 'alerts.json';
export const ALERTS_LOCK = 'alerts';

export function readStates({ files, path }: StoreFolder): Map<string, AlertState> {
  const file = join(path, STATE_FILE);
  try {
    return new Map(JSON.parse(unlessMissing(() => readWholeFile(files, file))?.toString() ?? '[]'));
  } catch (cause) {
    if (!(cause instanceof SyntaxError || cause instanceof TypeError)) throw storeError(cause, 'read', path);
    throw new LogidxError('BAD_CONFIG', {
      message: `${file} is damaged, so no alert can run.`,
      remedy: 'Remove it. Each alert then starts again from the present.',
    });
  }
}

export async function writeStates({ files, path }: StoreFolder, states: AlertStates): Promise<void> {
  await replaceFile(files, path, STATE_FILE, Buffer.from(JSON.stringify([...states]))).catch((error: unknown) => {
    throw storeError(error, 'write', path);
  });
}

export class FileKeeper implements AlertKeeper {
  private unlock: (() => void) | undefined;
  private readonly serially = serial();

  constructor(private readonly store: StoreFolder) {}

  async claim(): Promise<boolean> {
    this.unlock ??= this.store.tryLock(ALERTS_LOCK);
    return this.unlock !== undefined;
  }

  async read(): Promise<AlertStates> {
    return readStates(this.store);
  }

  write(name: string, state: AlertState | undefined): Promise<void> {
    return this.serially(() => {
      const states = readStates(this.store);
      if (state) states.set(name, state);
      else states.delete(name);
      return writeStates(this.store, states);
    });
  }

  release(): void {
    this.unlock?.();
    this.unlock = undefined;
  }
}
