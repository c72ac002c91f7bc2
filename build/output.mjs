// Writes the build's output.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

/**
 * Makes a folder hold these files (`{ path, text }`), and no others except those that `keep` matches. Unchanged files
 * are not rewritten, so that a build does not disturb a program that is running from the folder.
 */
export function syncFolder(folder, files, keep = undefined) {
  for (const { path, text } of files) {
    if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  const wanted = new Set(files.map(({ path }) => resolve(path)));
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = resolve(entry.parentPath, entry.name);
    if (entry.isFile() && !wanted.has(path) && !keep?.test(path)) rmSync(path);
  }
}
