/** Commands that make, pick, order or combine rows. */

import type { CommandDefinition } from '../../command.js';
import { head } from './head.js';
import { makeresults } from './makeresults.js';
import { search } from './search.js';

export const FLOW_COMMANDS: readonly CommandDefinition[] = [head, makeresults, search];
