import type { CommandDefinition } from '../command.js';
import { FLOW_COMMANDS } from './flow/index.js';
import { ROW_COMMANDS } from './row/index.js';
import { SUMMARY_COMMANDS } from './summary/index.js';

export const COMMANDS: readonly CommandDefinition[] = [...FLOW_COMMANDS, ...ROW_COMMANDS, ...SUMMARY_COMMANDS];
