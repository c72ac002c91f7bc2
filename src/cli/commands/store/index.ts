/** The subcommands that look after a store's buckets. */

import type { Command } from 'commander';
import { addBuckets } from './buckets.js';

export function addStoreCommands(program: Command): void {
  for (const add of [addBuckets]) add(program);
}
