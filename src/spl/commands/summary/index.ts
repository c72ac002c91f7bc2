/** Commands that sum up, count or chart rows. */

import type { CommandDefinition } from '../../command.js';

export const SUMMARY_COMMANDS: readonly CommandDefinition[] = [];
