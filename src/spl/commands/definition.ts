/** What each file in this folder exports. `parse` returns a `Command`, whose contract is in `../command.ts`. */

import type { Command } from '../command.js';
import type { Arguments } from '../parse/arguments.js';

export interface CommandDefinition {
  readonly name: string;
  readonly aliases?: readonly string[];
  /** The syntax, summary and example appear in `logidx help`, and a test checks that the manual repeats them. */
  readonly syntax: string;
  readonly summary: string;
  readonly example: string;
  /** Reads all of the arguments. It must do no I/O, because scan threads parse the command again. */
  parse(args: Arguments): Command;
}
