/** Commands that make, pick, order or combine rows. */

import type { CommandDefinition } from '../command.js';
import { append } from './append.js';
import { appendcols } from './appendcols.js';
import { appendpipe } from './appendpipe.js';
import { dbinspect } from './dbinspect.js';
import { dedup } from './dedup.js';
import { filldown } from './filldown.js';
import { fillnull } from './fillnull.js';
import { format } from './format.js';
import { head } from './head.js';
import { inputlookup } from './inputlookup.js';
import { join } from './join.js';
import { lookup } from './lookup.js';
import { makeresults } from './makeresults.js';
import { map } from './map.js';
import { metadata } from './metadata.js';
import { mvcombine } from './mvcombine.js';
import { outputlookup } from './outputlookup.js';
import { returnCommand } from './return.js';
import { reverse } from './reverse.js';
import { savedsearch } from './savedsearch.js';
import { search } from './search.js';
import { sort } from './sort.js';
import { tail } from './tail.js';
import { transaction } from './transaction/index.js';
import { walklex } from './walklex.js';

export const FLOW_COMMANDS: readonly CommandDefinition[] = [
  append,
  appendcols,
  appendpipe,
  dbinspect,
  dedup,
  filldown,
  fillnull,
  format,
  head,
  inputlookup,
  join,
  lookup,
  makeresults,
  map,
  metadata,
  mvcombine,
  outputlookup,
  returnCommand,
  reverse,
  savedsearch,
  search,
  sort,
  tail,
  transaction,
  walklex,
];
