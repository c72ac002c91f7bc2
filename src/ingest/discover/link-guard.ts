/**
 * Stops a symbolic link from giving its owner the rights of the user who runs the ingest.
 *
 * Invariant: a path is followed through another user's link only to what that user could open. Root's links, the
 * reader's own, and those that a path on the command line went through at the start are followed anywhere.
 */

import type { Stats } from 'node:fs';
import { closeSync, constants, fstatSync, lstatSync, openSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { requirePackage } from '../../base/package.js';
import { tryOrUndefined } from './try.js';

export const PRIVATE_TARGET =
  "Skipped: it is reached by a link whose owner may not read it. To read it anyway, name the link's target.";

export class ForbiddenLinkError extends Error {}

export interface GuardedFile {
  readonly descriptor: number;
  readonly realPath: string;
  /** The other users whose links lead to the file. */
  readonly linkOwners: readonly number[];
}

interface Resolved {
  readonly realPath: string;
  readonly stats: Stats;
  readonly linkOwners: number[];
  /** Whether the path goes through a link in /proc, whose target need not be a path. */
  readonly isThroughProc: boolean;
}

const [READ, SEARCH] = [4, 1];
/** The same limit as Linux has. */
const MAX_LINKS = 40;
/** A path that changes while it is being opened is tried again. */
const MAX_ATTEMPTS = 3;

const identityOf = ({ dev, ino, ctimeMs }: Stats): string => `${dev} ${ino} ${ctimeMs}`;
/** Whether a link belongs to /proc. The path is not enough, since a container's files are under /proc/PID/root. */
const isOfProc = (path: string, link: Stats): boolean =>
  path.startsWith('/proc/') && link.dev === statSync('/proc').dev;

export class LinkGuard {
  /** The user who runs the ingest. Undefined on Windows, where files have no such owners. */
  private readonly reader = process.geteuid?.();
  private readonly namedLinks = new Set<string>();
  private readonly groups = new Map<number, readonly number[]>();

  constructor(roots: readonly string[]) {
    const seen = new Set<string>();
    for (const root of roots) {
      for (let path = root; !seen.has(path); path = dirname(path)) {
        seen.add(path);
        const stats = tryOrUndefined(() => lstatSync(path));
        if (stats?.isSymbolicLink()) this.namedLinks.add(identityOf(stats));
      }
    }
  }

  /** Throws a `ForbiddenLinkError` if the path may not be followed. Returns whether it has another user's link. */
  check(path: string): boolean {
    return this.reader !== undefined && this.resolve(path, []).linkOwners.length > 0;
  }

  /**
   * Opens a file and checks the open descriptor, since the path may have changed since the walk. This never blocks,
   * even on a FIFO. `linkOwners` must be able to read the file too, because it was found by following their links.
   */
  open(path: string, linkOwners: readonly number[] = []): GuardedFile {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0) | (constants.O_NOCTTY ?? 0));
      let opened: GuardedFile | undefined;
      try {
        opened = this.checkOpen(descriptor, path, linkOwners);
        if (opened) return opened;
      } finally {
        if (!opened) closeSync(descriptor);
      }
    }
    throw new Error('its path keeps changing while it is opened');
  }

  private checkOpen(descriptor: number, path: string, owners: readonly number[]): GuardedFile | undefined {
    if (this.reader === undefined) return { descriptor, realPath: realpathSync.native(path), linkOwners: [] };
    const openedPath = tryOrUndefined(() => readlinkSync(`/proc/self/fd/${descriptor}`));
    if (openedPath === path && owners.length === 0) return { descriptor, realPath: path, linkOwners: [] };
    const { realPath, stats, linkOwners, isThroughProc } = this.resolve(path, owners);
    const { dev, ino } = fstatSync(descriptor);
    // Some file systems ignore case.
    const isSamePath = isThroughProc || (openedPath ?? realPath).toLowerCase() === realPath.toLowerCase();
    return isSamePath && dev === stats.dev && ino === stats.ino ? { descriptor, realPath, linkOwners } : undefined;
  }

  /** Follows the path a name at a time, as the kernel does. */
  private resolve(path: string, owners: readonly number[]): Resolved {
    const linkOwners = [...owners];
    const demand = (stats: Stats, rights: number): void => {
      if (!linkOwners.every((owner) => this.allows(owner, stats, rights))) throw new ForbiddenLinkError(PRIVATE_TARGET);
    };
    const names = path.split('/').reverse();
    let [realPath, stats] = ['/', lstatSync('/')];
    let isThroughProc = false;
    for (let links = 0; names.length > 0; ) {
      const name = names.pop() as string;
      if (name === '') continue;
      demand(stats, SEARCH);
      // Only the kernel knows the parent of what a link of /proc leads to.
      const next: string = isThroughProc ? `${realPath}/${name}` : join(realPath, name);
      const found = lstatSync(next);
      if (!found.isSymbolicLink()) {
        [realPath, stats] = [next, found];
      } else if (isOfProc(next, found)) {
        if (linkOwners.length > 0) throw new ForbiddenLinkError(PRIVATE_TARGET);
        [realPath, stats, isThroughProc] = [next, statSync(next), true];
      } else {
        if (++links > MAX_LINKS) throw new Error('it goes through too many links');
        if (!this.isTrusted(found) && !linkOwners.includes(found.uid)) linkOwners.push(found.uid);
        const target = readlinkSync(next);
        // If the link was replaced between the two calls, its owner and target may not match, so it is read again.
        if (identityOf(lstatSync(next)) !== identityOf(found)) names.push(name);
        else {
          names.push(...target.split('/').reverse());
          if (isAbsolute(target)) [realPath, stats] = ['/', lstatSync('/')];
        }
      }
    }
    demand(stats, stats.isDirectory() ? READ | SEARCH : READ);
    return { realPath, stats, linkOwners, isThroughProc };
  }

  private isTrusted(link: Stats): boolean {
    return link.uid === 0 || link.uid === this.reader || this.namedLinks.has(identityOf(link));
  }

  private allows(user: number, { uid, gid, mode }: Stats, rights: number): boolean {
    const [owner, group, others] = [6, 3, 0].map((shift) => ((mode >> shift) & rights) === rights);
    if (uid === user) return owner;
    return group === others || !this.groupsOf(user).includes(gid) ? others : group;
  }

  /** Node has no call for another user's groups, and /etc/group lacks those of a directory service. */
  private groupsOf(user: number): readonly number[] {
    let groups = this.groups.get(user);
    if (!groups) {
      const { spawnSync } = requirePackage<typeof import('node:child_process')>('node:child_process');
      const { stdout } = spawnSync('id', ['-G', String(user)], { encoding: 'utf8', timeout: 10_000 });
      groups = (stdout?.match(/\d+/g) ?? []).map(Number);
      this.groups.set(user, groups);
    }
    return groups;
  }
}
