/**
 * Replaces the names that stand for searches with those searches: event types, tags, and the further names of source
 * types and sources. The index and the columns then work on the result as on any other clause.
 */

import { LogidxError } from '../base/errors.js';
import { groupBy } from '../base/group-by.js';
import { didYouMean } from '../base/nearest.js';
import { formatCount } from '../base/text.js';
import type { Definition } from '../config/definitions.js';
import { type Clause, combine, type FieldTest, mapTests, NOTHING, testsOf } from '../match/clause.js';
import { subnetTest, valueTest } from '../match/value-match.js';
import type { ParseContext } from '../spl/context.js';
import { QueryParser } from '../spl/parse/parse.js';
import { foldCase } from '../terms/tokenizer.js';
import { builtInNamed } from './built-in.js';
import { defined, type Named, refuseDefinition } from './rule.js';

/**
 * An event that has a field `tag` or `eventtype` of its own keeps it. This suffix names only that own field.
 * `extracted_tag` would not do, since an event can have a key of that name too.
 */
const OWN_SUFFIX = ' (own)';

/** A chain in which each definition uses the next twice would grow exponentially. */
const MAX_USES = 10_000;

const TAG_OF_FIELD = /^tag::(.+)$/;

export const isLabelField = (name: string): boolean =>
  name === 'tag' || name === 'eventtype' || TAG_OF_FIELD.test(name);

/** For the name that an expanded clause gives to an event's own `tag` or `eventtype`, that label. */
export function labelOwnedBy(name: string): string | undefined {
  const label = name.slice(0, -OWN_SUFFIX.length);
  return name.endsWith(OWN_SUFFIX) && isLabelField(label) ? label : undefined;
}

/** An event type replaces an earlier one of its name, built in or not. The other definitions add up. */
export function namesOf(own: Named, context: ParseContext): Names {
  let named: Named | undefined;
  return new Names(() => {
    const all = (key: keyof Named): Definition[] => [...builtInNamed()[key], ...own[key]];
    named ??= {
      sourcetypeNames: all('sourcetypeNames'),
      sourceNames: all('sourceNames'),
      eventTypes: [...new Map(all('eventTypes').map((each) => [each.name, each])).values()],
      tags: all('tags'),
    };
    return named;
  }, context);
}

export class Names {
  private readonly parsed = new Map<Definition, Clause>();
  /** The definitions that are being expanded, the outermost first. */
  private readonly open: Definition[] = [];
  private readonly byName = new Map<readonly Definition[], ReadonlyMap<string, readonly Definition[]>>();
  private uses = 0;

  constructor(
    private readonly named: () => Named,
    private readonly context: ParseContext,
  ) {}

  expand(clause: Clause): Clause {
    return mapTests(clause, (test) => (test.kind === 'field' ? this.expandTest(test) : test));
  }

  /** A definition's own search, expanded. */
  clauseOf(definition: Definition): Clause {
    const { open } = this;
    return defined(definition.origin, () => {
      if (open.includes(definition)) {
        const loop = [...open.slice(open.indexOf(definition)), definition].map(({ name }) => name).join(' > ');
        refuseDefinition(`"${definition.name}" is defined by itself: ${loop}.`, 'Break the loop.');
      }
      this.uses = open.length === 0 ? 0 : this.uses + 1;
      if (this.uses > MAX_USES) throw tooManyUses();
      open.push(definition);
      try {
        return this.expand(this.parse(definition));
      } finally {
        open.pop();
      }
    });
  }

  /** The definitions that give values to `eventtype`, `tag` or `tag::FIELD`. */
  labelsOf(field: string): readonly Definition[] {
    const { eventTypes, tags } = this.named();
    const [, tagged] = TAG_OF_FIELD.exec(field) ?? [];
    if (tagged === undefined) return field === 'tag' ? tags : eventTypes;
    return tags.filter((tag) => testsOf(this.parse(tag)).every((test) => 'field' in test && test.field === tagged));
  }

  unknownIn(definition: Definition): string[] {
    return testsOf(this.parse(definition)).flatMap((test) => this.whyUnknown(test) ?? []);
  }

  /** Says so if a test asks for an event type or a tag that nothing defines. */
  whyUnknown(test: Clause): string | undefined {
    if (test.kind !== 'field' || !isLabelField(test.field) || !['=', '!='].includes(test.comparison)) return undefined;
    const names = this.labelsOf(test.field).map(({ name }) => name);
    if (test.value === '*' || names.some(valueTest({ ...test, comparison: '=' }))) return undefined;
    const [noun, table] = test.field === 'eventtype' ? ['event type', 'eventtypes'] : ['tag', 'tags'];
    const where = test.field.includes('::') ? ` on the field ${test.field.slice('tag::'.length)}` : '';
    const remedy = `Define it under [${table}] in logidx.toml, or add its Splunk app with "logidx config import".`;
    return `There is no ${noun} "${test.value}"${where}. ${didYouMean(test.value, names)}${remedy}`;
  }

  private expandTest(test: FieldTest): Clause {
    const { field, comparison, value } = test;
    if (isLabelField(field)) return comparison === '=' ? this.expandLabel(test) : this.expandComparison(test);
    if ((comparison !== '=' && comparison !== '!=') || /^\**$/.test(value)) return test;
    // A pattern such as `source=*app*` is meant for paths, and must not fit a name such as `WinEventLog:Application`.
    const isSourceName = field === 'source' && value.includes(':');
    if (field !== 'sourcetype' && !isSourceName) return test;
    // Within a name's own definition, the name means only what is stored.
    const fitting = this.fitting(this.named()[isSourceName ? 'sourceNames' : 'sourcetypeNames'], test).filter(
      (definition) => !this.open.includes(definition),
    );
    if (fitting.length === 0) return test;
    const named = this.anyOf(fitting);
    return comparison === '=' ? combine('or', [test, named]) : combine('and', [test, { kind: 'not', operand: named }]);
  }

  private expandLabel(test: FieldTest): Clause {
    const fitting = this.fitting(this.labelsOf(test.field), test);
    const own: FieldTest = { ...test, field: test.field + OWN_SUFFIX };
    return combine('or', [test.field.includes('::') ? NOTHING : own, this.anyOf(fitting)]);
  }

  /** A definition cannot read the field, which lists every label and so depends on that definition. */
  private expandComparison(test: FieldTest): Clause {
    if (this.open.length === 0) return test;
    if (test.comparison === '!=') return { kind: 'not', operand: this.expandLabel({ ...test, comparison: '=' }) };
    return refuseDefinition(`a definition cannot compare ${test.field} with ${test.comparison}.`, 'Use = or NOT.');
  }

  /** The definitions whose names equal the test's value. One scope can ask this hundreds of times. */
  private fitting(definitions: readonly Definition[], test: FieldTest): readonly Definition[] {
    const { field, value, matchCase } = test;
    if (matchCase || value.includes('*') || TAG_OF_FIELD.test(field) || subnetTest(value)) {
      const fits = valueTest({ ...test, comparison: '=' });
      return definitions.filter(({ name }) => fits(name));
    }
    const byName = this.byName.get(definitions) ?? groupBy(definitions, ({ name }) => foldCase(name));
    this.byName.set(definitions, byName);
    return byName.get(foldCase(value)) ?? [];
  }

  private anyOf(definitions: readonly Definition[]): Clause {
    const clauses = definitions.map((definition) => this.clauseOf(definition));
    return combine('or', clauses);
  }

  private parse(definition: Definition): Clause {
    let clause = this.parsed.get(definition);
    if (clause) return clause;
    clause = defined(definition.origin, () => {
      const { filter, steps } = new QueryParser(this.context).query(definition.text);
      if (filter && filter.subsearches.length === 0 && steps.length === 0) return filter.clause;
      return refuseDefinition(
        `"${definition.name}" must be a search clause, with no pipe or subsearch.`,
        'A macro can stand for those.',
      );
    });
    this.parsed.set(definition, clause);
    return clause;
  }
}

function tooManyUses(): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The definition uses other names more than ${formatCount(MAX_USES)} times.`,
    remedy: 'Write the searches that it stands for in its place.',
  });
}
