/** The objects that all of a server's routes and listeners share. */

import type { SettingsByPath } from '../ingest/settings.js';
import type { Authenticator } from './auth/authenticator.js';
import type { BackendContext } from './backend.js';
import type { BodyReader } from './body.js';
import type { Intake } from './intake/intake.js';
import type { ParserPool } from './intake/parser-pool.js';
import type { OtherNodes } from './peers.js';
import type { AckIds } from './protocols/hec/ack-ids.js';
import type { DeletionWatch } from './searching/deletion-watch.js';
import type { MemoryQuota } from './searching/memory-quota.js';
import type { SearchPool } from './searching/search-pool.js';

export interface Services extends BackendContext {
  readonly intake: Intake;
  readonly searches: SearchPool;
  readonly deletions: DeletionWatch;
  /** Limits the memory of the requests of searches that are running or waiting. */
  readonly queries: MemoryQuota;
  /** Limits the memory of results that are being written to clients. */
  readonly replies: MemoryQuota;
  readonly authenticator: Authenticator;
  readonly ackIds: AckIds;
  readonly peers: OtherNodes | undefined;
  readonly bodies: BodyReader;
  readonly parsers: ParserPool;
  /** The store's `[[source]]` rules, which say how to parse raw text. */
  readonly rules: SettingsByPath;
}
