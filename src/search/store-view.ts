/**
 * The store as one search sees it. Each part is read when it is first asked for, since many queries need none.
 *
 * Invariant: a search reaches indexes only through `visibleIndexes`, and lookups only through `StoreView`. So whatever
 * a token's scope hides is hidden from every command, subsearch, neighbour, completion and hint.
 */

import { LogidxError, reasonAndRemedy } from '../base/errors.js';
import type { FileSystem } from '../base/file-system.js';
import { type Config, readConfig } from '../config/config.js';
import type { LookupDefinition } from '../config/definitions.js';
import type { LogFiles } from '../event/log-files.js';
import type { EventSink } from '../event/new-events.js';
import { LOCATIONS, LocationFile } from '../lookups/locations.js';
import type { LookupTable } from '../lookups/lookup-csv.js';
import { type LookupChange, LookupFolder } from '../lookups/lookups.js';
import type { StoreAccess, TermVisitor, TimeRange } from '../spl/context.js';
import { expectAllocation } from '../spl/runtime/heap-guard.js';
import type { CatalogView } from '../store/catalog/catalog.js';
import type { EntryTest } from '../store/catalog/entry.js';
import {
  bucketsIn,
  entriesOf,
  entryOf,
  isStoredBucket,
  readSnapshot,
  type StoredBucket,
  type StoredEntry,
  withBucket,
} from '../store/catalog/snapshot.js';
import type { IndexFolder, StoreFolder } from '../store/store-folder.js';
import { ANY_ID_KEY, FIELD_KEY, LONG_KEY, TIME_KEY } from '../terms/key-kinds.js';
import { fieldKey, keyText, SOURCE_ID_FIELD } from '../terms/keys.js';
import type { Funnel } from './funnel.js';
import type { Peers } from './scan/peers.js';
import type { Scope } from './settings.js';

/** The store to search, and on whose behalf. */
export interface SearchTarget {
  readonly store: StoreFolder;
  /** Absent means that everything is allowed. */
  readonly scope?: Scope;
  /** Present if a server stores the events that the search makes. */
  readonly sink?: EventSink;
  /** Set if the search runs only to learn which events or buckets it reads, and so must not change the store. */
  readonly skipsWrites?: boolean;
  /** Present if these are to be searched in place of the catalogs in the store's files. */
  readonly catalogs?: () => readonly CatalogView[];
  /** Present if other nodes share the work. */
  readonly peers?: Peers;
  /** Present if files are searched in place of the store's buckets. */
  readonly logs?: { readonly files: LogFiles; timeRange(): TimeRange | undefined };
}

export function visibleIndexes({ store, scope }: SearchTarget): IndexFolder[] {
  return store.indexes().filter(({ name }) => scope?.indexes?.includes(name) ?? true);
}

export class StoreView implements StoreAccess {
  readonly files: FileSystem;
  readonly path: string;
  readonly scope: Scope | undefined;
  readonly peers: Peers | undefined;
  readonly logs: LogFiles | undefined;
  /** It holds nothing of any index, so every token may use it. */
  readonly locations: LocationFile;
  /** The first lookup that the search has had to do without. */
  missingLookup: LogidxError | undefined;
  private readonly lookups: LookupFolder;
  private readonly tables = new Map<string, LookupTable>();
  private snapshot: StoredEntry[] | undefined;
  private settings: Config | undefined;

  constructor(
    private readonly target: SearchTarget,
    private readonly funnel: Funnel,
    private readonly warn: (message: string) => void,
    private readonly isDirect = false,
  ) {
    ({ files: this.files, path: this.path } = target.store);
    ({ scope: this.scope, peers: this.peers } = target);
    this.logs = target.logs?.files;
    this.locations = new LocationFile(target.store);
    this.lookups = new LookupFolder(
      target.store,
      warn,
      target.scope?.lookups,
      (name) => this.lookupDefinition(name)?.file,
    );
  }

  mustExist(): void {
    this.target.store.mustExist();
  }

  indexes(): IndexFolder[] {
    return visibleIndexes(this.target);
  }

  /** The heads of the indexes' catalogs. */
  entries(): readonly StoredEntry[] {
    this.reportStaleness();
    this.snapshot ??= this.target.catalogs?.().flatMap((catalog) => entriesOf(catalog, this.isDirect));
    this.snapshot ??= this.logs ? [] : readSnapshot(this, this.isDirect);
    return this.snapshot;
  }

  buckets(isWanted?: EntryTest, isIndexWanted: (index: string) => boolean = () => true): Promise<StoredBucket[]> {
    return bucketsIn(
      this.files,
      this.entries().filter(({ index }) => isIndexWanted(index)),
      isWanted,
    );
  }

  /** The buckets that are not sealed, which include those that arrived last. */
  recentBuckets(): StoredBucket[] {
    return this.entries().filter(isStoredBucket);
  }

  /** The buckets of an index that may have events of a source. */
  async bucketsOfSource(index: string, sourceId: string): Promise<StoredBucket[]> {
    const { bucketsWith } = await import('../store/read/buckets-with.js');
    return bucketsWith(
      this.files,
      this.entries().filter((stored) => stored.index === index),
      fieldKey(SOURCE_ID_FIELD, sourceId),
    );
  }

  /** Marks the answer as incomplete if this node may not know of the newest buckets. */
  reportStaleness(): void {
    if (this.peers?.staleness) this.funnel.failures.set(this.peers.staleness, 'stale');
  }

  /** The times of the oldest and the newest event, if there are any. */
  timeRange(): TimeRange | undefined {
    if (this.target.logs) return this.target.logs.timeRange();
    const ranges: TimeRange[] = this.entries()
      .map(entryOf)
      .filter(({ events }) => events > 0);
    if (ranges.length === 0) return undefined;
    return ranges.reduce((a, b) => ({
      earliest: Math.min(a.earliest, b.earliest),
      latest: Math.max(a.latest, b.latest),
    }));
  }

  config(): Config {
    this.settings ??= readConfig(this);
    return this.settings;
  }

  walkTerms(stored: StoredBucket, kind: 'tokens' | 'fields', visit: TermVisitor, pattern = '*'): Promise<void> {
    const [first, last] = kind === 'fields' ? [FIELD_KEY, FIELD_KEY] : [0, 0xff];
    return withBucket(this.files, stored, async (reader) => {
      const lexicon = await reader.openLexicon();
      const isPartial = kind === 'tokens' && lexicon.posts === 'units';
      const { mayBeUnlisted, unlistedTerms } = await import('./unlisted-terms.js');
      await lexicon.walk(Uint8Array.of(first), Uint8Array.of(last), ({ key, count }) => {
        if ((key[0] === FIELD_KEY) !== (kind === 'fields') || key[0] === TIME_KEY || key[0] === ANY_ID_KEY) return;
        const term = keyText(key);
        const isCountedBelow = isPartial && key[0] !== LONG_KEY && mayBeUnlisted(term);
        if (!term.startsWith(SOURCE_ID_FIELD) && !isCountedBelow) visit(term, count);
      });
      if (isPartial) for (const [term, count] of await unlistedTerms(reader, lexicon, pattern)) visit(term, count);
    });
  }

  readLookup(name: string): LookupTable {
    // The decoded table takes up to ten times the size of its file, and is allocated all at once.
    if (!this.tables.has(name)) expectAllocation(this.lookupBytes(name) * 10);
    const table = this.tables.get(name) ?? this.lookups.read(name);
    this.tables.set(name, table);
    return table;
  }

  lookupDefinition(name: string): LookupDefinition | undefined {
    return this.config().knowledge.lookups.findLast((definition) => definition.name === name);
  }

  mayReadLookup(name: string): boolean {
    return this.lookups.isGranted(name);
  }

  lookupBytes(name: string): number {
    if (name === LOCATIONS) return this.locations.size();
    return this.lookups.sizeOf(name);
  }

  expectLookup(name: string): boolean {
    const absence =
      name === LOCATIONS ? this.locations.absence() : !this.lookups.has(name) && this.lookups.missing(name);
    if (!absence) return true;
    this.missingLookup ??= absence;
    this.warn(reasonAndRemedy(absence));
    return false;
  }

  async changeLookup(name: string, change: LookupChange): Promise<void> {
    if (this.target.skipsWrites) return this.warn(`The lookup "${name}" was left as it is: only a search writes one.`);
    if (this.scope?.mayWrite === false) {
      throw new LogidxError('BAD_QUERY', {
        message: `This token may only read, so it cannot write the lookup "${name}".`,
        remedy: "Leave out that command, or use the server's main token.",
      });
    }
    this.mustBeComplete(`The lookup "${name}" was left as it is`);
    await this.lookups.change(name, change);
    this.tables.clear();
  }

  async sinkFor(index: string): Promise<EventSink> {
    const { sinkFor } = await import('./event-sink.js');
    return sinkFor(index, this.target, this.warn, () => this.mustBeComplete(`Nothing was added to the index ${index}`));
  }

  /** `outcome` says what is not written. */
  private mustBeComplete(outcome: string): void {
    const [failure] = this.funnel.failures.keys();
    if (failure !== undefined) {
      throw new LogidxError('INCOMPLETE', {
        message: `${outcome}, because the answer is incomplete: ${failure}`,
        remedy: 'Search again, in case the bucket was only being replaced. If not, thaw it or run "logidx fsck".',
      });
    }
    const unread = this.logs?.report.notices.find(({ level }) => level === 'problem');
    if (unread) {
      throw new LogidxError('INCOMPLETE', {
        message: `${outcome}, because ${unread.name} was not read in full.`,
        remedy: unread.message,
      });
    }
  }
}
