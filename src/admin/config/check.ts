/** Validates a store's settings, and finds the rules that apply to nothing in it. */

import { LogidxError } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import type { Config } from '../../config/config.js';
import type { RuleScope } from '../../config/definitions.js';
import { listSources } from '../../ingest/checkpoints/sources.js';
import { globTest } from '../../ingest/settings.js';
import { defined } from '../../knowledge/rule.js';
import { patternsOf } from '../../knowledge/scope.js';
import { type Clause, clauseText, combine, testsOf } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import { Probe } from '../../search/diagnostics/probe.js';
import { QueryContext } from '../../search/query-context.js';
import { mustSuitAlert } from '../../search/unattended.js';
import type { StoreFolder } from '../../store/store-folder.js';
import { problemsOf } from './problems.js';

export interface Checked {
  readonly errors: readonly LogidxError[];
  readonly warnings: readonly string[];
}

const PROBE_MILLISECONDS = 20_000;

/** Throws if the file cannot be parsed at all. */
export async function checkConfig(store: StoreFolder): Promise<Checked> {
  const context = QueryContext.open({ store });
  const config = context.definitions();
  const searches = Array.from(config.searches, ([name, text]) => ({
    name,
    text,
    origin: `the saved search "${name}"`,
  }));
  const problems = problemsOf(config.knowledge, searches, context).map(({ error }) => error);
  for (const { name, search, window } of config.alerts ?? []) {
    const origin = `the alert "${name}"`;
    try {
      defined(origin, () => {
        const pipeline = context.parse(search);
        mustSuitAlert(context, pipeline, window === undefined);
        for (const test of pipeline.filter ? testsOf(pipeline.filter.clause) : []) {
          const reason = context.fields.knowledge.names.whyUnknown(test);
          if (reason) context.warn(`${origin}: ${reason}`);
        }
      });
    } catch (error) {
      if (!(error instanceof LogidxError)) throw error;
      problems.push(error);
    }
  }
  const errors = [...new Map(problems.map((error) => [error.message, error])).values()];
  const hasEvents = store.exists() && context.store.timeRange() !== undefined;
  const idle = hasEvents ? [...idlePaths(store, config), ...(errors.length > 0 ? [] : await idleScopes(context))] : [];
  return { errors, warnings: [...context.warnings, ...idle] };
}

function idlePaths(store: StoreFolder, { sources: rules, sourceOrigins = [] }: Config): string[] {
  const paths = listSources(store).map(({ source }) => source);
  return rules.flatMap(({ path }, i) =>
    paths.some(globTest([path]))
      ? []
      : `${sourceOrigins[i]}: path = "${path}" fits no source. "logidx sources" lists them.`,
  );
}

function idleScopes(context: QueryContext): Promise<string[]> {
  const { extractions, fieldRules } = context.definitions().knowledge;
  const scopes = groupBy([...extractions, ...fieldRules], ({ scope }) => JSON.stringify({ ...scope, origin: '' }));
  const clauseOf = (scope: RuleScope): Clause =>
    combine('and', [patternsOf(scope), ...(scope.where ? [context.parse(scope.where).filter?.clause as Clause] : [])]);
  return Probe.hints(context, context.parse('*'), PROBE_MILLISECONDS, async function* (probe) {
    for (const [{ scope }, ...alike] of scopes.values()) {
      const clause = clauseOf(scope);
      const regex = scope.sourceRegex === undefined ? '' : ` | regex source=${quote(scope.sourceRegex)}`;
      if (await probe.exists([clause], { after: context.parse(`*${regex}`).steps })) continue;
      const rules = alike.length > 0 ? `this rule and ${alike.length} more fit` : 'this rule fits';
      yield `${scope.origin}: ${rules} no source: no event has ${clauseText(clause)}${regex}.`;
    }
  });
}
