/** Lets a follower sleep until chokidar sees a change. Its events are only hints: any of them may be lost. */

import { basename } from 'node:path';
import type { FSWatcher } from 'chokidar';
import { statOrNothing } from './walk.js';

/** Each watched file takes one of the kernel's watches, of which a user may have as few as 8,192. */
const MAX_WATCHED_FILES = 2000;

export class Watcher {
  private chokidar: FSWatcher | undefined;
  private watchedRoots = '';
  private readonly watchedFiles = new Set<string>();
  private readonly hints = new Set<string>();
  private wake: (() => void) | undefined;
  private readonly onAbort = (): void => this.wake?.();

  constructor(
    private readonly storePath: string,
    private readonly signal: AbortSignal | undefined,
  ) {
    signal?.addEventListener('abort', this.onAbort);
  }

  /** Restarts the watch if a root has appeared, gone or been replaced, because chokidar does not survive that. */
  async watch(roots: readonly string[]): Promise<void> {
    const present = roots.flatMap((path) => {
      const stats = statOrNothing(path);
      return stats ? [{ path, made: `${stats.ino} ${stats.birthtimeMs}` }] : [];
    });
    if (JSON.stringify(present) === this.watchedRoots) return;
    this.watchedRoots = JSON.stringify(present);
    await this.chokidar?.close();
    this.watchedFiles.clear();
    const { watch } = await import('chokidar');
    const paths = present.map(({ path }) => path);
    this.chokidar = watch(paths, {
      ignoreInitial: true,
      atomic: false,
      followSymlinks: false,
      ignorePermissionErrors: true,
      ignored: (path, stats) =>
        path === this.storePath ||
        basename(path) === '.git' ||
        (stats !== undefined && !stats.isDirectory() && !this.admit(path, stats.isFile())),
    });
    this.chokidar.on('all', (event, path) => {
      if (event === 'unlink') this.watchedFiles.delete(path);
      this.hints.add(path);
      this.wake?.();
    });
    // The poll finds, and reports, whatever the watcher cannot.
    this.chokidar.on('error', () => {});
  }

  private admit(path: string, isFile: boolean): boolean {
    if (isFile && this.watchedFiles.size < MAX_WATCHED_FILES) this.watchedFiles.add(path);
    return this.watchedFiles.has(path);
  }

  takeHints(): string[] {
    const hints = [...this.hints];
    this.hints.clear();
    return hints;
  }

  /** Waits for `milliseconds`, or until `debounce` milliseconds after a change. */
  async sleep(milliseconds: number, debounce: number): Promise<void> {
    if (this.hints.size === 0) await this.pause(milliseconds, true);
    if (this.hints.size > 0) await this.pause(debounce, false);
  }

  private pause(milliseconds: number, wakesOnChange: boolean): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.signal?.aborted ? 0 : milliseconds);
      this.wake = () => {
        if (!wakesOnChange && !this.signal?.aborted) return;
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.onAbort);
    await this.chokidar?.close();
  }
}
