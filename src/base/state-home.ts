/** The folder for state that belongs to the user and not to a store, such as the UI's history. */

import { homedir } from 'node:os';
import { join } from 'node:path';

export function stateHome(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'logidx');
}
