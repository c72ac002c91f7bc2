/**
 * What is known of a command from its name alone. It serves where the arguments are not known until the search runs:
 * in the text that `map` fills in, and where a subsearch gives them. A test compares it with each command's example.
 */

import type { View } from '../command.js';

export const GENERATING_COMMANDS: readonly string[] =
  'dbinspect gentimes inputlookup makeresults metadata multisearch savedsearch tstats walklex'.split(' ');

/** These can make rows from none, so they may open a query although they take input. */
export const OPENING_COMMANDS: readonly string[] =
  'append appendcols appendpipe chart format stats timechart union'.split(' ');

/** With their aliases. A saved search may hold any command. */
export const WRITING_COMMANDS: readonly string[] = 'collect stash summaryindex sumindex outputlookup savedsearch'.split(
  ' ',
);

const VIEWS: readonly (readonly [View, names: string])[] = [
  ['table', 'fieldsummary format patterns return stats table transpose untable xyseries'],
  ['bars', 'rare top'],
  ['chart', 'chart'],
  ['timechart', 'timechart timewrap'],
];

export function usualView(name: string, isFirst: boolean): View | undefined {
  if (isFirst && GENERATING_COMMANDS.includes(name)) return name === 'multisearch' ? undefined : 'table';
  return VIEWS.find(([, names]) => names.split(' ').includes(name))?.[0];
}
