/**
 * Tells how the rows of a table lead back to their events.
 *
 * Invariant: a row is traced only by values that are still those of its events. A command that is not known to leave
 * them alone, and to add no rows, is taken to change them.
 */

import { wildcardTest } from '../../match/value-match.js';
import type { Grouping, Step } from '../../spl/command.js';

/** These drop, order or trim rows, and rewrite no value. */
const SELECTING = 'search where regex sort head tail dedup reverse fields table'.split(' ');
/** These write only the fields that they name, in full or with a wildcard. */
const NAMING = 'accum convert delta eventstats makemv mvexpand nomv replace strcat streamstats'.split(' ');
/** These find fields of any name, but replace an event's time only if they name it. */
const EXTRACTING = 'extract fillnull iplocation rex spath xmlkv'.split(' ');

/** Whether the events still have the times that they are searched by, after these steps. */
export function keepsTime(steps: readonly Step[]): boolean {
  return !steps.some(changesTime);
}

/** `before` gives the events, and `after` makes the table of them. Undefined if its rows cannot be traced. */
export function rowOriginOf(before: readonly Step[], [first, ...after]: readonly Step[]): Grouping | undefined {
  const grouping = first?.command.grouping;
  if (!grouping?.fields.length) return undefined;
  if (after.some((step) => grouping.fields.some((field) => mayChange(step, field)))) return undefined;
  if (!grouping.fields.includes('_time')) return grouping;
  const [changer, ...others] = before.filter(changesTime);
  if (changer) {
    const span = changer.command.timeSpan;
    return span && others.length === 0 && !grouping.span ? { ...grouping, span } : undefined;
  }
  // A fitted span can be told only from bins that follow one another.
  const keepsRows = after.every(({ name, command }) => command.keepsEachRow || name === 'table');
  return grouping.span !== 'fitted' || keepsRows ? grouping : undefined;
}

function changesTime(step: Step): boolean {
  const { name, text } = step;
  const namesOutput = EXTRACTING.includes(name) || (name === 'lookup' && /\soutput(?:new)?\s/i.test(text));
  return namesOutput ? /\b_time\b/.test(text) : mayChange(step, '_time');
}

function mayChange({ name, text, command }: Step, field: string): boolean {
  if (command.changes) return command.changes.some((pattern) => wildcardTest(pattern)(field));
  if (NAMING.includes(name)) return text.includes(field) || /[*\\]/.test(text);
  return !SELECTING.includes(name);
}
