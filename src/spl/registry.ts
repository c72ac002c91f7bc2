/** Finds SPL commands by name. The build makes each import below load on first use (see build/packs.mjs). */

import type { CommandDefinition } from './commands/definition.js';
import { head } from './commands/head.js';
import { COMMANDS } from './commands/index.js';
import { stats } from './commands/stats.js';
import { timechart } from './commands/timechart.js';
import { top } from './commands/top.js';

const allCommands = (): readonly CommandDefinition[] => COMMANDS;

/** The commonest commands. Each loads by itself, because a small search takes less time than loading them all. */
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
