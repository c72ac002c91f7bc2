/** Finds the files under some paths. Links are followed if the guard allows, and each real file is found once. */

import { existsSync, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { systemCode } from '../../base/errors.js';
import { STORE_MARKER } from '../../store/store-folder.js';
import type { Notice } from '../options.js';
import { errorNotice } from '../read/file-errors.js';
import type { SettingsByPath } from '../settings.js';
import type { LinkGuard } from './link-guard.js';
import { tryOrUndefined } from './try.js';

export interface FoundFile {
  readonly path: string;
  readonly stats: Stats;
}

export interface Found {
  readonly files: FoundFile[];
  readonly folders: string[];
  /** Pipes and devices that were named outright, as a shell's `<(command)` is. */
  readonly pipes: string[];
  readonly notices: Notice[];
}

const NOT_A_FILE = 'Skipped: it is a device, socket or FIFO, not a file.';
const NOT_LOG_FOLDERS = ['.git', '.logidx'];

export function walk(roots: readonly string[], settings: SettingsByPath, storePath: string, guard: LinkGuard): Found {
  const found: Found = { files: [], folders: [], pipes: [], notices: [] };
  const seen = new Set<string>();
  // Links are visited last, so that a file that is also found directly keeps its own name.
  const links: string[] = [];

  // `isLinked` says that another user's link may be on the way to the path.
  const visit = (path: string, isRoot: boolean, isLinked: boolean): void => {
    try {
      const stats = statSync(path);
      // An inode number too large for a double could pass for its neighbour.
      const identity = Number.isSafeInteger(stats.ino) && stats.ino > 0 ? `${stats.dev}:${stats.ino}` : path;
      if (seen.has(identity) || (stats.isFile() ? !settings.wantsFile(path) : settings.isExcluded(path))) return;
      const isGuarded = isLinked && guard.check(path);
      seen.add(identity);
      if (stats.isFile()) found.files.push({ path, stats });
      else if (stats.isDirectory()) visitFolder(path, isRoot, isGuarded);
      else if (isRoot && stats.isFIFO()) found.pipes.push(path);
      else found.notices.push({ level: 'note', name: path, message: NOT_A_FILE });
    } catch (error) {
      const notice = noticeOf(path, error, isRoot);
      if (notice && !settings.isExcluded(path)) found.notices.push(notice);
    }
  };

  const visitFolder = (path: string, isRoot: boolean, isLinked: boolean): void => {
    if (path === storePath || isStore(path) || (!isRoot && NOT_LOG_FOLDERS.includes(basename(path)))) {
      if (isRoot) found.notices.push({ level: 'note', name: path, message: 'Skipped: it is a logidx store.' });
      return;
    }
    const entries = readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    found.folders.push(path);
    for (const entry of entries) {
      if (entry.isSymbolicLink()) links.push(join(path, entry.name));
      else visit(join(path, entry.name), false, isLinked);
    }
  };

  for (const root of roots) visit(root, true, true);
  for (const link of links) visit(link, false, true);
  return found;
}

function isStore(folder: string): boolean {
  return existsSync(join(folder, STORE_MARKER)) && existsSync(join(folder, 'indexes'));
}

function noticeOf(path: string, error: unknown, isRoot: boolean): Notice | undefined {
  const code = systemCode(error);
  if (code !== 'ENOENT' && code !== 'ELOOP') return errorNotice(path, error);
  if (isRoot) return { level: 'problem', name: path, message: 'There is no such file or folder. Check the path.' };
  if (path.includes('\ufffd'))
    return { level: 'problem', name: path, message: 'Its name is not UTF-8, so it cannot be opened. Rename it.' };
  // Otherwise it was deleted a moment ago.
  const isLink = tryOrUndefined(() => lstatSync(path))?.isSymbolicLink();
  return isLink ? { level: 'note', name: path, message: 'Skipped: it is a link that leads nowhere.' } : undefined;
}

/** Returns a path's stats, or undefined on any error. The next walk reports such errors. */
export function statOrNothing(path: string): Stats | undefined {
  return tryOrUndefined(() => statSync(path));
}
