/** Commands that sum up, count or chart rows. */

import type { CommandDefinition } from '../../command.js';
import { stats } from './stats.js';

export const SUMMARY_COMMANDS: readonly CommandDefinition[] = [stats];
