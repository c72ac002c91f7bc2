import type { CommandDefinition } from '../command.js';
import { FLOW_COMMANDS } from './flow-list.js';
import { ROW_COMMANDS } from './row-list.js';
import { SUMMARY_COMMANDS } from './summary-list.js';

export const COMMANDS: readonly CommandDefinition[] = [...FLOW_COMMANDS, ...ROW_COMMANDS, ...SUMMARY_COMMANDS];
