/** Where logidx keeps what belongs to a user and to no store. */

import { homedir } from 'node:os';
import { join } from 'node:path';

export function stateHome(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'logidx');
}
