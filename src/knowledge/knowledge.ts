/**
 * Gives each field's derivation, from the user's definitions and the built-in ones.
 *
 * The rules apply in Splunk's order: extractions, aliases, calculated fields, lookups, event types, tags. The built-in
 * aliases and calculated fields come straight after the extractions, so the user's can read them and replace them.
 */

import { groupBy } from '../base/group-by.js';
import { LruMap } from '../base/lru-map.js';
import type { Definitions } from '../config/definitions.js';
import { DEFAULT_FIELD_NAMES, type EventCursor } from '../fields/event-fields.js';
import { levelNamed } from '../formats/level/names.js';
import type { AutomaticLookup } from './automatic-lookup.js';
import { ALIAS_COUNT, builtInRules, builtInScope, RULE_COUNT } from './built-in.js';
import { DeclaredFormats } from './declared-formats.js';
import {
  type Computation,
  computed,
  type Derivation,
  type FieldSet,
  firstOf,
  labelled,
  OwnField,
  type Scope,
  within,
} from './derivation.js';
import { Extraction } from './extraction.js';
import { aliasRule, evalRule } from './field-rules.js';
import { isLabelField, labelOwnedBy, type Names, namesOf } from './names.js';
import { automaticLookup } from './registry.js';
import type { BuiltInRule, KnowledgeContext, Rule } from './rule.js';
import { ClauseScope, scopeOfRule } from './scope.js';

/** A rule, its place in the order, and the number of rules whose fields it can read. */
interface Placed {
  readonly rule: Rule;
  readonly place: number;
  readonly sees: number;
}

/** An extraction can take names from the text, so there is no bound on them. */
const MAX_KNOWN_FIELDS = 20_000;

const EXTRACTED = 'extracted_';

export class Knowledge implements FieldSet {
  readonly names: Names;
  readonly declared: DeclaredFormats;
  private readonly extractions: readonly Extraction[];
  private readonly lookups: AutomaticLookup[] = [];
  private readonly known = new LruMap<Derivation>(MAX_KNOWN_FIELDS);
  private readonly ofField = new LruMap<readonly Placed[]>(MAX_KNOWN_FIELDS);
  private readonly builtInScopes = new Map<string, Scope>();
  private byName: ReadonlyMap<string, readonly Placed[]> | undefined;

  constructor(
    private readonly own: Definitions,
    private readonly context: KnowledgeContext,
  ) {
    this.names = namesOf(own, context);
    const automatic: FieldSet = { derivationOf: (name) => this.extracted(name, 0) };
    this.declared = new DeclaredFormats(own.extractions, automatic);
    this.extractions = own.extractions
      .filter(({ regex }) => regex)
      .map((rule, i) => {
        const input = (): Derivation => this.extracted(rule.field ?? '_raw', i);
        return new Extraction(rule, scopeOfRule(rule.scope, this.names, automatic), input);
      });
  }

  derivationOf(name: string): Derivation {
    if (isLabelField(name)) return this.remembering(`label ${name}`, () => this.labels(name));
    const derivation = this.after(labelOwnedBy(name) ?? name, Number.POSITIVE_INFINITY);
    const bare = name.slice(EXTRACTED.length);
    if (!name.startsWith(EXTRACTED) || !isLabelField(bare)) return derivation;
    // A key that is really named `extracted_tag` comes first, since it has no other name.
    return this.remembering(`label ${name}`, () => firstOf([derivation, this.after(bare, Number.POSITIVE_INFINITY)]));
  }

  /** The fields that the user's rules add where all of an event's fields are listed. The built-in ones are not listed. */
  listedNames(): string[] {
    const extracted = this.extractions.flatMap(({ names }) => names);
    const given = this.own.fieldRules.flatMap(({ aliases, evals }) => [...aliases, ...evals].map(({ name }) => name));
    if (this.own.fieldRules.length > 0) this.ownRules();
    const looked = this.lookups.flatMap(({ names }) => names);
    return [...new Set([...extracted, ...(extracted.includes('level') ? ['_level'] : []), ...given, ...looked])];
  }

  /** Gives the further names that extractions take from an event's text. Undefined if none does that. */
  openNames(): ((event: EventCursor) => string[]) | undefined {
    const open = this.extractions.filter(({ isOpen }) => isOpen);
    return open.length > 0 ? (event) => open.flatMap((extraction) => [...extraction.namesIn(event)]) : undefined;
  }

  /** The lookups that the fields which have been asked for so far depend on. */
  usedLookups(): string[] {
    return this.lookups.flatMap(({ isUsed, call }) => (isUsed ? call.name : []));
  }

  private labels(name: string): Derivation {
    const labels = this.names.labelsOf(name).map((definition) => ({
      name: definition.name,
      scope: new ClauseScope(() => this.names.clauseOf(definition), this),
    }));
    // An own value takes no defined one away, or logging in as `tag=x` would hide that from `tag=authentication`.
    const compute: Computation['compute'] = (values) => {
      const all = [...new Set(values.flatMap((value) => value ?? []).map(String))];
      return all.length > 1 ? all : all[0];
    };
    const inputs = [this.after(name, Number.POSITIVE_INFINITY), labelled(labels)];
    return computed({
      inputs,
      compute,
      causesOf: (value) => inputs.map((input) => ({ input, value, isInText: true })),
    });
  }

  /** The field once the first `count` rules have been applied. */
  private after(name: string, count: number): Derivation {
    const extracted = this.extracted(name, this.extractions.length);
    if (DEFAULT_FIELD_NAMES.includes(name)) return extracted;
    return this.rulesGiving(name)
      .filter(({ place }) => place < count)
      .reduce(
        (before, { rule, place, sees }) =>
          this.remembering(`rule ${place} ${name}`, () => rule.derive(name, before, this.fieldsAfter(sees))),
        extracted,
      );
  }

  private fieldsAfter(count: number): FieldSet {
    return { derivationOf: (name) => this.after(name, count) };
  }

  /** The first of the first `count` extractions to give a value wins. If none does, the event's own field is used. */
  private extracted(name: string, count: number): Derivation {
    const own = this.remembering(`own ${name}`, () => this.ownField(name));
    const isLevel = name === '_level';
    if (count === 0 || (DEFAULT_FIELD_NAMES.includes(name) && !isLevel)) return own;
    return this.remembering(`extracted ${count} ${name}`, () => {
      const given = isLevel ? 'level' : name;
      const giving = this.extractions
        .slice(0, count)
        .filter(({ names, isOpen }) => names.includes(given) || (isOpen && !isLevel));
      const convert = isLevel ? (value: unknown) => levelNamed(String(value)) : undefined;
      return firstOf([...giving.map((extraction) => extraction.derive(given, convert)), own]);
    });
  }

  private ownField(name: string): Derivation {
    const own = new OwnField(name, this.declared.formats);
    // A `log_format` may cut the field from inside a word, where the index cannot find it.
    const opaque = (): Derivation => computed({ inputs: [own], compute: ([value]) => value });
    return this.declared.scopesCutting(name).reduce<Derivation>((rest, scope) => within(scope, opaque, rest), own);
  }

  private remembering(key: string, make: () => Derivation): Derivation {
    const derivation = this.known.get(key) ?? make();
    this.known.set(key, derivation);
    return derivation;
  }

  private rulesGiving(name: string): readonly Placed[] {
    let placed = this.ofField.get(name);
    if (!placed) {
      placed = [...builtInRules(name).map((rule) => this.placeBuiltIn(rule)), ...(this.ownRules().get(name) ?? [])];
      this.ofField.set(name, placed);
    }
    return placed;
  }

  /** The stages are those of `placeOwn`. */
  private placeBuiltIn(given: BuiltInRule): Placed {
    const { place, overwrites } = given;
    const start = 'of' in given ? 0 : ALIAS_COUNT;
    const key = `${given.scope} ${start}`;
    const scope =
      this.builtInScopes.get(key) ?? scopeOfRule(builtInScope(given.scope), this.names, this.fieldsAfter(start), true);
    this.builtInScopes.set(key, scope);
    return 'of' in given
      ? { rule: aliasRule(given, scope, overwrites), place, sees: place }
      : { rule: evalRule(given, scope, overwrites, this.context), place, sees: start };
  }

  private ownRules(): ReadonlyMap<string, readonly Placed[]> {
    if (this.byName) return this.byName;
    const pairs = this.placeOwn().flatMap((each) => [...new Set(each.rule.names)].map((name) => ({ name, ...each })));
    this.byName = groupBy(pairs, ({ name }) => name);
    return this.byName;
  }

  /** A scope reads fields as the stage before has left them. So do calculated fields, which cannot read each other. */
  private placeOwn(): Placed[] {
    const { context } = this;
    const placed: Placed[] = [];
    const next = (): number => RULE_COUNT + placed.length;
    const stage = (
      rulesOf: (rule: Definitions['fieldRules'][number], scope: Scope) => Rule[],
      isChained: boolean,
    ): void => {
      const start = next();
      for (const given of this.own.fieldRules) {
        for (const rule of rulesOf(given, scopeOfRule(given.scope, this.names, this.fieldsAfter(start))))
          placed.push({ rule, place: next(), sees: isChained ? next() : start });
      }
    };
    stage(({ aliases, overwrites }, scope) => aliases.map((alias) => aliasRule(alias, scope, overwrites)), true);
    stage(({ evals, overwrites }, scope) => evals.map((each) => evalRule(each, scope, overwrites, context)), false);
    stage(({ lookups }, scope) => {
      const made = lookups.map((each) => automaticLookup(each, scope, context));
      this.lookups.push(...made);
      return made;
    }, true);
    return placed;
  }
}
