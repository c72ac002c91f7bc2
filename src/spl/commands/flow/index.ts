/** Commands that make, pick, order or combine rows. */

import type { CommandDefinition } from '../../command.js';
import { head } from './head.js';
import { search } from './search.js';

export const FLOW_COMMANDS: readonly CommandDefinition[] = [head, search];
