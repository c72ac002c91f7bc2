/** A lookup that is joined with the events in a scope, without being named in the search. */

import type { Definition } from '../config/definitions.js';
import { visibleName } from '../fields/event-fields.js';
import { QueryCursor } from '../match/cursor.js';
import type { ValueTest } from '../match/value-match.js';
import { type LookupCall, type Pair, parseLookupCall } from '../spl/commands/lookup/call.js';
import { lookup } from '../spl/commands/lookup/index.js';
import { LookupJoin } from '../spl/commands/lookup/join.js';
import { Arguments } from '../spl/parse/arguments.js';
import { QueryParser } from '../spl/parse/parse.js';
import { type Cause, computed, type Derivation, type FieldSet, firstOf, type Scope, within } from './derivation.js';
import { defined, type KnowledgeContext, type Rule } from './rule.js';

/** Past this many keys, looking each up in the index costs more than it saves. */
const MAX_CAUSES = 1000;

export function lookupRule(definition: Definition, scope: Scope, context: KnowledgeContext): AutomaticLookup {
  return new AutomaticLookup(definition, scope, context);
}

export class AutomaticLookup implements Rule {
  readonly call: LookupCall;
  readonly names: readonly string[];
  /** Whether a search has asked for one of its fields. */
  isUsed = false;
  private readonly outputs: readonly Pair[];
  private join: LookupJoin | undefined;

  constructor(
    private readonly definition: Definition,
    private readonly scope: Scope,
    private readonly context: KnowledgeContext,
  ) {
    this.call = defined(definition.origin, () => {
      const args = new Arguments(new QueryCursor(definition.text), lookup, new QueryParser(context));
      const call = parseLookupCall(args);
      args.end();
      return call;
    });
    const { outputs } = this.call;
    this.outputs = outputs.length > 0 || !this.isAvailable() ? outputs : this.joined().outputs;
    this.names = this.outputs.map(({ field }) => visibleName(field));
  }

  /** Warns of a missing file. A lookup that a token may not read does not exist for it. */
  isAvailable(): boolean {
    const { store } = this.context;
    return store.mayReadLookup(this.call.name) && store.expectLookup(this.call.name);
  }

  derive(name: string, before: Derivation, fields: FieldSet): Derivation {
    if (!this.isAvailable()) return before;
    this.isUsed = true;
    const output = this.names.lastIndexOf(name);
    const make = (): Derivation => {
      const inputs = this.call.keys.map(({ field }) => fields.derivationOf(field));
      const join = this.joined();
      return computed({
        inputs,
        compute: (values) => join.outputsFor(values)[output],
        causesOf: (_value, passes) => this.causesOf(output, passes, inputs[0]),
      });
    };
    return this.outputs[output].isNew ? firstOf([before, within(this.scope, make)]) : within(this.scope, make, before);
  }

  joined(): LookupJoin {
    this.join ??= defined(this.definition.origin, () => new LookupJoin(this.call, this.context.store));
    return this.join;
  }

  /** Reads the lookup backwards: an event can have the output only if it has the key of a row that gives it. */
  private causesOf(output: number, passes: ValueTest, input: Derivation): Cause[] | undefined {
    const join = this.joined();
    const fallback = join.definition?.default;
    if (fallback !== undefined && passes(fallback)) return undefined;
    const keys = [...new Set(join.keysGiving(output, passes))];
    return keys.length > MAX_CAUSES ? undefined : keys.map((value) => ({ input, value, isInText: false }));
  }
}
