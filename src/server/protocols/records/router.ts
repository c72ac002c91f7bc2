/**
 * Finds the stream for a record, from the labels of the groups around it.
 *
 * Invariant: labels are flattened once, however many streams have them, and each further use counts towards a limit.
 * Otherwise a small body with many labels and many inner groups would cost their product.
 */

import { formatBytes, formatCount } from '../../../base/text.js';
import type { Stream } from '../../../event/events.js';
import { type BatchMaker, type Destination, MAX_NAME_BYTES, throwTooLarge } from '../../intake/batch-maker.js';
import { type Defaults, indexDenial } from '../../intake/defaults.js';
import { type Field, fieldsFrom, fitField } from '../../intake/indexed-fields.js';
import { mapKey } from '../../intake/map-key.js';
import { type Alteration, cutName } from '../../intake/sanitize.js';
import { MAX_REPEATED_FIELDS, MAX_REQUEST_STREAMS } from '../../limits.js';
import { parseQuotingNumbers } from '../json-scanner.js';
import { ClashFinder, type OwnMembers } from './clashes.js';
import { Malformed, type Members, objectOf } from './members.js';

/** A group's labels by name. Their numbers are strings. */
export type Labels = Record<string, unknown>;

/** What a protocol makes of an outermost group's labels. The request's defaults fill in what is absent. */
export interface StreamNames {
  readonly index?: string;
  readonly host?: string;
  readonly source?: string;
  readonly sourcetype?: string;
  readonly fields: Labels;
}

export interface LabelRules {
  namesOf(labels: Labels): StreamNames;
  /** For each kind of group, the outermost first: what goes before a label's name if a record has that name too. */
  readonly prefixes: readonly string[];
}

export interface Route {
  readonly destination: Destination;
  readonly alterations: readonly Alteration[];
}

/** What an outermost group decides for all the records within it. */
interface Origin {
  readonly index: string;
  readonly stream: Stream;
  hasRoute: boolean;
}

/** The labels of a group, with those of the groups around it. */
export interface LabelSet {
  readonly origin: Origin;
  /** Each group's fields, the outermost first. */
  readonly layers: readonly (readonly Field[])[];
  readonly altered: ReadonlySet<Alteration>;
  inner?: Map<string, LabelSet | Malformed>;
  clashes?: ClashFinder;
  /** By the names that a record takes for itself. */
  routes?: Map<string, Route>;
}

export class Router {
  /** Some senders repeat the labels for every record. */
  private readonly outermost = new Map<string, LabelSet | Malformed>();
  private knownSets = 0;
  private repeatedFields = 0;
  private repeatedBytes = 0;

  constructor(
    private readonly maker: BatchMaker,
    private readonly defaults: Defaults & { readonly sourcetype: string },
    private readonly rules: LabelRules,
  ) {}

  labelSet(members: Members, outer: LabelSet | undefined): LabelSet | Malformed {
    if (outer) outer.inner ??= new Map();
    const known = outer?.inner ?? this.outermost;
    const key = mapKey(members);
    let set = known.get(key);
    if (set) return set;
    const labels = parseQuotingNumbers(objectOf(members)) as Labels;
    set = outer ? innerSet(labels, outer) : this.outermostSet(labels);
    // Labels that differ may still give one stream, or none, so the limit on streams does not bound these maps.
    if (this.knownSets++ < 2 * MAX_REQUEST_STREAMS) known.set(key, set);
    return set;
  }

  /** An indexed field outranks the text, so a label is renamed for a record whose `own` members it would hide. */
  routeOf(set: LabelSet, own: OwnMembers): Route {
    const hasKeys = own.keys.length > 0;
    if (hasKeys) set.clashes ??= new ClashFinder(set.layers.flat());
    const taken = hasKeys ? set.clashes?.namesIn(own) : undefined;
    // No field has a NUL in its name.
    const key = taken ? mapKey(taken.join('\0')) : '';
    set.routes ??= new Map();
    let route = set.routes.get(key);
    if (!route) {
      route = this.newRoute(set, new Set(taken));
      set.routes.set(key, route);
    }
    return route;
  }

  private outermostSet(labels: Labels): LabelSet | Malformed {
    const { defaults } = this;
    const names = this.rules.namesOf(labels);
    const index = names.index?.toLowerCase() ?? defaults.index;
    const denial = indexDenial(index, defaults);
    if (denial) return new Malformed('Incorrect index.', denial);
    const altered = new Set<Alteration>();
    const stream: Stream = {
      sourceId: '',
      source: cutName(names.source ?? defaults.source, altered),
      host: cutName(names.host ?? defaults.host ?? defaults.peer, altered),
      sourcetype: cutName(names.sourcetype ?? defaults.sourcetype, altered),
    };
    return { origin: { index, stream, hasRoute: false }, layers: [fieldsOf(names.fields, altered)], altered };
  }

  private newRoute({ origin, layers, altered: alteredBefore }: LabelSet, taken: ReadonlySet<string>): Route {
    const altered = new Set(alteredBefore);
    const fields = layers.flatMap((layer, depth) =>
      layer.map((field) =>
        taken.has(field[0]) ? fitField(this.rules.prefixes[depth] + field[0], field[1], altered) : field,
      ),
    );
    if (origin.hasRoute) this.countRepeats(fields);
    origin.hasRoute = true;
    const stream = { ...origin.stream, fields: fields.length > 0 ? fields : undefined };
    return { destination: this.maker.destination(origin.index, stream), alterations: [...altered] };
  }

  private countRepeats(fields: readonly Field[]): void {
    this.repeatedFields += fields.length;
    for (const [name, value] of fields) this.repeatedBytes += name.length + value.length;
    if (this.repeatedFields > MAX_REPEATED_FIELDS)
      throwTooLarge(`labels that its groups repeat as over ${formatCount(MAX_REPEATED_FIELDS)} indexed fields`);
    if (this.repeatedBytes > MAX_NAME_BYTES)
      throwTooLarge(`names and fields that come to over ${formatBytes(MAX_NAME_BYTES)}`);
  }
}

/** The value of the first of these labels that has some text. */
export function firstLabel(labels: Labels, ...names: readonly string[]): string | undefined {
  return names.map((name) => labels[name]).find((value): value is string => typeof value === 'string' && value !== '');
}

/** A name that both groups have keeps the values of both. */
function innerSet(labels: Labels, outer: LabelSet): LabelSet {
  const altered = new Set(outer.altered);
  const fields = fieldsOf(labels, altered);
  if (fields.length > 0) outer.clashes ??= new ClashFinder(outer.layers.flat());
  const added = fields.filter((field) => !outer.clashes?.has(field));
  return { origin: outer.origin, layers: [...outer.layers, added], altered };
}

/** An empty label means none, and as an indexed field it would hide the line's own field of that name. */
function fieldsOf(labels: Labels, altered: Set<Alteration>): Field[] {
  return fieldsFrom(labels, altered).filter(([, value]) => value !== '');
}
