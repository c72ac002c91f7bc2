/**
 * A store as the holder of a token may see it.
 *
 * Invariant: a search comes to a bucket only through `indexes()`. So what this leaves out is hidden from every command,
 * subsearch, neighbour, completion and hint, with no check of their own.
 */

import { LogidxError } from '../base/errors.js';
import { type IndexFolder, StoreFolder } from '../store/store-folder.js';
import type { Peers } from './scan/peers.js';

export interface Scope {
  /** Absent for all of them. */
  readonly indexes?: readonly string[];
  /** Absent for all of them. `StoreView` is a search's only way to a lookup, and holds it to these. */
  readonly lookups?: readonly string[];
  readonly mayWrite: boolean;
}

export class ScopedStore extends StoreFolder {
  constructor(
    whole: StoreFolder,
    readonly scope: Scope,
    /** Present if other machines share the work of searching it. */
    readonly peers: Peers | undefined = whole instanceof ScopedStore ? whole.peers : undefined,
  ) {
    super(whole.files, whole.path);
  }

  override indexes(): IndexFolder[] {
    return super.indexes().filter(({ name }) => this.scope.indexes?.includes(name) ?? true);
  }
}

export function mustBeWritable(store: StoreFolder, what: string): void {
  if (!(store instanceof ScopedStore) || store.scope.mayWrite) return;
  throw new LogidxError('BAD_QUERY', {
    message: `This token may only read, so it cannot write ${what}.`,
    remedy: "Leave out that command, or use the server's main token.",
  });
}
