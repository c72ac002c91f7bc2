/** Every command, by name. The build has each of these imports loaded only when the arrow that gives it is called. */

import type { CommandDefinition } from './command.js';
import { head } from './commands/head.js';
import { COMMANDS } from './commands/index.js';
import { stats } from './commands/stats.js';
import { timechart } from './commands/timechart.js';
import { top } from './commands/top.js';

const allCommands = (): readonly CommandDefinition[] => COMMANDS;

/** A search with only these may end sooner than the others could load. */
const QUICK = new Map<string, () => CommandDefinition>([
  ['head', () => head],
  ['stats', () => stats],
  ['timechart', () => timechart],
  ['top', () => top],
]);

export function commandNamed(name: string): CommandDefinition | undefined {
  const wanted = name.toLowerCase();
  return (
    QUICK.get(wanted)?.() ?? allCommands().find(({ name, aliases }) => name === wanted || aliases?.includes(wanted))
  );
}

export function commandNames(): string[] {
  return allCommands().flatMap(({ name, aliases = [] }) => [name, ...aliases]);
}
