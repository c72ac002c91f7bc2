/** Every command, by name. */

import type { CommandDefinition } from './command.js';
import { FLOW_COMMANDS } from './commands/flow/index.js';
import { ROW_COMMANDS } from './commands/row/index.js';
import { SUMMARY_COMMANDS } from './commands/summary/index.js';

export const COMMANDS: readonly CommandDefinition[] = [...FLOW_COMMANDS, ...ROW_COMMANDS, ...SUMMARY_COMMANDS];

export function commandNamed(name: string): CommandDefinition | undefined {
  const wanted = name.toLowerCase();
  return COMMANDS.find((definition) => definition.name === wanted || definition.aliases?.includes(wanted));
}

export function commandNames(): string[] {
  return COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases]);
}
