/** The store as one search sees it. Each part is read when first asked for, since many queries need none. */

import { LogidxError, reasonAndRemedy } from '../base/errors.js';
import type { LookupTable } from '../lookups/lookup-csv.js';
import { type LookupChange, LookupFolder } from '../lookups/lookups.js';
import type { StoreAccess, TermVisitor } from '../spl/environment.js';
import { expectAllocation } from '../spl/runtime/heap-guard.js';
import { readSnapshot, type StoredBucket, withBucket } from '../store/catalog/snapshot.js';
import type { StoreFolder } from '../store/store-folder.js';
import { FIELD_KEY } from '../terms/key-kinds.js';
import { keyText, SOURCE_ID_FIELD } from '../terms/keys.js';
import type { Funnel } from './funnel.js';
import { mustBeWritable, ScopedStore } from './scoped-store.js';

export class StoreView implements StoreAccess {
  private readonly lookups: LookupFolder;
  private readonly tables = new Map<string, LookupTable>();
  private snapshot: StoredBucket[] | undefined;

  constructor(
    private readonly store: StoreFolder,
    private readonly funnel: Funnel,
    private readonly warn: (message: string) => void,
    private readonly isDirect = false,
  ) {
    this.lookups = new LookupFolder(store, warn, store instanceof ScopedStore ? store.scope.lookups : undefined);
  }

  buckets(): readonly StoredBucket[] {
    const loss = this.store instanceof ScopedStore && this.store.peers?.loss;
    if (loss) this.funnel.losses.add(loss);
    this.snapshot ??= readSnapshot(this.store, this.isDirect);
    return this.snapshot;
  }

  walkTerms(stored: StoredBucket, kind: 'tokens' | 'fields', visit: TermVisitor): Promise<void> {
    const [first, last] = kind === 'fields' ? [FIELD_KEY, FIELD_KEY] : [0, 0xff];
    return withBucket(this.store.files, stored, async (reader) => {
      const lexicon = await reader.openLexicon();
      await lexicon.walk(Uint8Array.of(first), Uint8Array.of(last), ({ key, count }) => {
        if ((key[0] === FIELD_KEY) !== (kind === 'fields')) return;
        const term = keyText(key);
        if (!term.startsWith(SOURCE_ID_FIELD)) visit(term, count);
      });
    });
  }

  readLookup(name: string): LookupTable {
    // The decoded table takes up to ten times the size of its file, in one go.
    if (!this.tables.has(name)) expectAllocation(this.lookupBytes(name) * 10);
    const table = this.tables.get(name) ?? this.lookups.read(name);
    this.tables.set(name, table);
    return table;
  }

  lookupBytes(name: string): number {
    return this.lookups.sizeOf(name);
  }

  expectLookup(name: string): boolean {
    if (this.lookups.has(name)) return true;
    this.warn(reasonAndRemedy(this.lookups.missing(name)));
    return false;
  }

  async changeLookup(name: string, change: LookupChange): Promise<void> {
    mustBeWritable(this.store, `the lookup "${name}"`);
    const [loss] = this.funnel.losses;
    if (loss !== undefined) {
      throw new LogidxError('INCOMPLETE', {
        message: `The lookup "${name}" was left as it is, because the answer is incomplete: ${loss}`,
        remedy: 'Search again, in case the bucket was only being replaced. If not, thaw it or run "logidx fsck".',
      });
    }
    await this.lookups.change(name, change);
    this.tables.clear();
  }
}
