/** Commands that change or test one row at a time. */

import type { CommandDefinition } from '../../command.js';

export const ROW_COMMANDS: readonly CommandDefinition[] = [];
