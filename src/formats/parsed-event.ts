/**
 * Reads an event's fields and level, by taking off one layer after another.
 *
 * The first of these to give a name wins: the source's path, each layer from the outside in, and then the text that
 * the layers quote, from the inside out. A layer is parsed only when the ones around it lack what is asked for.
 */

import { decodeOnce, removeColours } from '../terms/decodings.js';
import { RowLayer } from './csv/layer.js';
import { type FieldSink, type Fields, type FieldValue, type Layer, pickFrom } from './layer.js';
import { isLevelKey, type Level } from './level/names.js';
import { keyWordOf } from './proof.js';
import { allFormats } from './registry.js';
import { ANY_SOURCE, type SourceFormats } from './source-formats.js';
import { TextLayer } from './text/layer.js';

/** Real logs have three or four. Past this many, the rest is read as plain text. */
const MAX_WRAPPERS = 6;

export class ParsedEvent implements Fields {
  private parsedLayer: Layer | undefined = undefined;
  /** The layer's message. Null if it has none. */
  private parsedInner: ParsedEvent | null | undefined = undefined;

  /** `depth` and `program` are for the message of another event's layer. */
  constructor(
    private readonly raw: string,
    readonly formats: SourceFormats = ANY_SOURCE,
    private readonly depth = 0,
    private readonly program?: string,
  ) {}

  field(name: string): FieldValue | undefined {
    const own = this.formats.fields?.field(name) ?? this.ownField(name);
    if (own !== undefined) return own;
    const quoted = this.quotedField(name);
    return quoted === undefined || isLevelKey(name) ? undefined : quoted;
  }

  all(sink: FieldSink): void {
    this.each((fields, into) => fields.all(into), sink);
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    this.each((fields, into) => pickFrom(fields, names, into), sink);
  }

  /** The level that the outermost layer to have one declares. A level is never guessed from the message. */
  level(): Level | undefined {
    const layer = this.layer();
    const level = layer.level?.(this.formats.sourcetype);
    if (level === undefined) return this.inner()?.level();
    return (level === 'info' && layer.hasDefaultLevel?.() && this.inner()?.level()) || (level ?? undefined);
  }

  /** Every layer, the outermost first. */
  layers(): Layer[] {
    return [this.layer(), ...(this.inner()?.layers() ?? [])];
  }

  private ownField(name: string): FieldValue | undefined {
    return this.layer(name).field(name) ?? this.inner()?.ownField(name);
  }

  private quotedField(name: string): FieldValue | undefined {
    return this.inner()?.quotedField(name) ?? this.layer().quoted?.()?.field(name);
  }

  private each(list: (fields: Fields, into: FieldSink) => void, sink: FieldSink): void {
    const layers = this.layers();
    if (this.formats.fields) list(this.formats.fields, sink);
    for (const layer of layers) list(layer, sink);
    for (const layer of layers.reverse()) {
      const quoted = layer.quoted?.();
      if (quoted) list(quoted, (name, value) => isLevelKey(name) || sink(name, value));
    }
  }

  private layer(wanted?: string): Layer {
    if (this.parsedLayer) return this.parsedLayer;
    const { formats, depth } = this;
    // This is done for each layer, because a wrapper may have escaped the colour codes in its message.
    const text = decodeOnce(this.raw, removeColours);
    if (depth === 0 && formats.table) this.parsedLayer = new RowLayer(text, formats.table);
    else if (depth <= MAX_WRAPPERS) this.parsedLayer = formats.parse(text, depth === 0, wanted, this.program);
    this.parsedLayer ??= new TextLayer(text);
    return this.parsedLayer;
  }

  private inner(): ParsedEvent | null {
    if (this.parsedInner !== undefined) return this.parsedInner;
    const layer = this.layer();
    const message = layer.message?.();
    const depth = layer.isWrapper ? this.depth + 1 : MAX_WRAPPERS + 1;
    this.parsedInner = message
      ? new ParsedEvent(message, this.formats, depth, layer.program?.() ?? this.program)
      : null;
    return this.parsedInner;
  }
}

/**
 * A quick test that a text with no escapes passes if it has this field. Unless some format gives the name, the name
 * must be written in the text, and so most events that lack the field need no parsing.
 */
export function presenceTest(name: string): (raw: string, formats: SourceFormats) => boolean {
  if (!mustBeNamed(name)) return () => true;
  const word = keyWordOf(name);
  return (raw, formats) => formats.hasOwnNames || raw.includes(word);
}

/** Whether no built-in format gives a field of this name where the text does not spell the name out. */
export function mustBeNamed(name: string): boolean {
  return !TextLayer.gives(name) && !allFormats().some((format) => format.gives?.(name));
}

/** Whether the text has an escape that could hide a name. */
export function hasEscapes(text: string): boolean {
  return text.includes('\\u') || text.includes('\x1b') || text.includes('#033');
}
