/** A store that holds only the logs of one `logidx ui PATH`, and is removed when that ends. */

import { cpSync, existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { LogidxError, reasonOf } from '../../../base/errors.js';
import { disk } from '../../../base/file-system.js';
import { CONFIG_FILE, readConfig } from '../../../config/config.js';
import type { Store } from '../../../index.js';
import { tryOrUndefined } from '../../../ingest/discover/try.js';
import { holderAt, isHolderRunning, nameHolder } from '../../../store/locks/holder.js';

const PREFIX = 'logidx-ui-';
const HOLDER = '.holder';
const LOOKUPS = 'lookups';

/** It has the settings and lookups of the user's own store, if there is one. Returns its path. */
export async function makePrivateStore(own: Store): Promise<string> {
  readConfig(own.folder);
  tryOrUndefined(removeAbandoned);
  try {
    const path = mkdtempSync(join(tmpdir(), PREFIX));
    await nameHolder(disk, join(path, HOLDER), () => {});
    const [config, lookups] = [CONFIG_FILE, LOOKUPS].map((name) => join(own.path, name));
    if (existsSync(lookups)) cpSync(lookups, join(path, LOOKUPS), { recursive: true, verbatimSymlinks: true });
    if (existsSync(config)) {
      // The life cycle's settings would send these buckets to the user's own disks and S3.
      const { index: _lifeCycle, alert: _secrets, ...settings } = parse(new TextDecoder().decode(readFileSync(config)));
      writeFileSync(join(path, CONFIG_FILE), stringify(settings));
    }
    return path;
  } catch (cause) {
    throw new LogidxError('STORE_IO', {
      message: `The logs cannot be indexed in ${tmpdir()}: ${reasonOf(cause)}.`,
      remedy: 'Point TMPDIR at a disk with room for an eighth of them.',
      cause,
    });
  }
}

export function removePrivateStore(path: string): void {
  tryOrUndefined(() => rmSync(path, { recursive: true, force: true, maxRetries: 3 }));
}

/** A UI that was killed leaves its store behind. */
function removeAbandoned(): void {
  for (const name of readdirSync(tmpdir()).filter((name) => name.startsWith(PREFIX))) {
    const path = join(tmpdir(), name);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    const isOwn = stats?.isDirectory() && stats.uid === (process.geteuid?.() ?? stats.uid);
    if (isOwn && holderAt(disk, join(path, HOLDER)) && !isHolderRunning(disk, join(path, HOLDER)))
      removePrivateStore(path);
  }
}
