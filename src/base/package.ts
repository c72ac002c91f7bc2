/** Reaches what the bundles leave outside themselves: native addons, and the scripts of worker threads. */

import { createRequire } from 'node:module';

export function requirePackage<T>(name: string): T {
  return createRequire(import.meta.filename)(name);
}

/** The path of a file in `dist/`, from the source and from a bundle alike. */
export function builtFile(name: string): string {
  return createRequire(import.meta.filename).resolve(`#dist/${name}`);
}
