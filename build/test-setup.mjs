// Vitest's global setup. It builds before the first run and before each rerun of the watch mode, so that the tests, the
// command and the workers always run the same, current, sources.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** The build gets a process of its own, so that a watch mode that is running picks up edits to the build too. */
function builds() {
  const args = [join(import.meta.dirname, '../build.mjs'), '--no-types', '--for-tests'];
  return spawnSync(process.execPath, args, { stdio: ['ignore', 'inherit', 'inherit'] }).status === 0;
}

export function setup(project) {
  if (!builds()) throw new Error('The build failed.');
  project.onTestsRerun((specifications) => {
    if (builds()) return;
    // Throwing would end the watch mode, so the run is emptied instead.
    specifications.length = 0;
    console.error('The build failed, so no tests were run.');
    project.vitest.state.catchError(new Error('The build failed.'), 'Build');
  });
}
