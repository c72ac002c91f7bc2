/** Names the fields that a query relies on and that nothing has, since a count of 0 looks like good news. */

import { isLabelField } from '../../knowledge/names.js';
import { type Clause, testedFields } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import type { Step } from '../../spl/command.js';
import { NO_FIELDS, namedIn } from '../../spl/rows/required-fields.js';
import { noEventWith, otherField, type Probe, type ProbeOptions } from './probe.js';

const MAX_FIELDS = 12;
const SAMPLE_ROWS = 500;
/** Besides the commands that aggregate, these drop or group rows by the fields that they read. */
const CHOOSERS = ['where', 'search', 'regex', 'dedup', 'eventstats', 'streamstats', 'transaction'];
const ALWAYS_THERE = ['_time', '_raw', '_line', 'host', 'source', 'sourcetype', 'index'];

/** For a clause that matched nothing. */
export async function* missingInClause(probe: Probe): AsyncGenerator<string> {
  const isOfField = (part: Clause): boolean => testedFields(part).some((name) => !ALWAYS_THERE.includes(name));
  const others = probe.parts.filter((part) => !isOfField(part));
  const fields = probe.parts.flatMap((part) => (part.kind === 'not' ? [] : testedFields(part)));
  // The planner has already named an event type or a tag that nothing defines.
  const named = fields.filter((name) => !isLabelField(name));
  yield* missing(probe, others, named, { range: probe.range }, noEventWith(others));
}

export async function* missingInCommands(probe: Probe, steps: readonly Step[]): AsyncGenerator<string> {
  for (const [i, { name, command, subsearches }] of steps.entries()) {
    if (command.kind === 'generating' || command.writes || subsearches.length > 0) return;
    if (command.kind !== 'mergeable' && !CHOOSERS.includes(name)) continue;
    const options = { range: probe.range, keepsList: true, after: steps.slice(0, i) };
    const subject = i === 0 ? noEventWith(probe.parts) : `No row that reaches ${name}`;
    yield* missing(probe, probe.parts, namedIn(command.requiredFields(NO_FIELDS)), options, subject);
  }
}

async function* missing(
  probe: Probe,
  parts: readonly Clause[],
  fields: readonly string[],
  options: ProbeOptions,
  subject: string,
): AsyncGenerator<string> {
  const isOfEvents = !options.after?.length;
  const wanted = [...new Set(fields)].filter(
    (name) => !ALWAYS_THERE.includes(name) || !(isOfEvents || name[0] === '_'),
  );
  for (const field of wanted.slice(0, MAX_FIELDS)) {
    const sample = await probe.rows(
      parts,
      `head ${SAMPLE_ROWS} | eval ${quote(field)}='${field.replace(/['\\]/g, '\\$&')}'`,
      options,
    );
    if (sample.length === 0) return;
    if (sample.some((row) => row.has(field))) continue;
    const advice = otherField(field, sample);
    try {
      const found =
        sample.length < SAMPLE_ROWS ? [] : await probe.rows(parts, `search ${quote(field)}=* | head 1`, options);
      if (found.length === 0) yield `${subject} has the field "${field}". ${advice}`.trimEnd();
    } catch (error) {
      if (!probe.signal.aborted) throw error;
      return yield `The field "${field}" is in none of the rows that a quick look reached. ${advice}`.trimEnd();
    }
  }
}
