/** The subcommands that look after a store's buckets. */

import type { Command } from 'commander';
import { addBuckets } from './buckets/command.js';
import { addFsck } from './fsck/command.js';
import { addMoves } from './moves/command.js';
import { addRemovals } from './removals/command.js';
import { addSharing } from './sharing/command.js';

export function addStoreCommands(program: Command): void {
  program.commandsGroup('Looking after the store:');
  for (const add of [addBuckets, addMoves, addRemovals, addFsck, addSharing]) add(program);
  program.commandsGroup('Commands:');
}
