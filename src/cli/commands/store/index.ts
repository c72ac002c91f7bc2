/** The subcommands that look after a store's buckets. */

import type { Command } from 'commander';
import { addBuckets } from './buckets.js';
import { addFsck } from './fsck.js';
import { addMoves } from './moves.js';
import { addRemovals } from './removals.js';
import { addSharing } from './sharing.js';

export function addStoreCommands(program: Command): void {
  program.commandsGroup('Looking after the store:');
  for (const add of [addBuckets, addMoves, addRemovals, addFsck, addSharing]) add(program);
  program.commandsGroup('Commands:');
}
