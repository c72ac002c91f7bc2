/** Loads or locates what is not in the bundles: native addons, lazily loaded modules, and workers' scripts. */

import { createRequire } from 'node:module';

export function requirePackage<T>(name: string): T {
  return createRequire(import.meta.filename)(name);
}

/** The path of a file in `dist/`. It works both in a bundle and in the modules that the tests import. */
export function builtFile(name: string): string {
  return createRequire(import.meta.filename).resolve(`#dist/${name}`);
}
