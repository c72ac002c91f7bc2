/**
 * Chooses the formats to try on a source's events, so that the cost of an event does not grow with their number.
 *
 * A source's own format is tried first, and nearly always fits. A wrapped message is tried as the formats of the
 * program that wrote it. Any other text goes by its opening. The choice depends only on the stream and the text, so
 * every search reads an event in the same way.
 */

import type { Stream, TableLayout } from '../event/events.js';
import { podFields } from './container/pod-path.js';
import type { Format, Shortcut } from './format.js';
import type { Fields, Layer } from './layer.js';
import { openingsOf } from './openings.js';
import { allFormats } from './registry.js';

const MAX_KNOWN_PROGRAMS = 1000;
const byProgram = new Map<string, readonly Format[]>();

export class SourceFormats {
  readonly sourcetype: string;
  readonly table: TableLayout | undefined;
  /** The fields that the source's path gives to all its events. */
  readonly fields: Fields | undefined;
  /** Whether events may have fields whose names come from the source, and not from their text or a built-in format. */
  readonly hasOwnNames: boolean;
  readonly hasDeclared: boolean;
  /** The format that is tried first on each event. */
  readonly own: Format | undefined;

  /** `declared` are the user's formats for this source. They are tried first, inside any wrapper too. */
  constructor(
    { source = '', sourcetype = '', table }: Partial<Stream>,
    private readonly declared: readonly Format[] = [],
  ) {
    this.sourcetype = sourcetype;
    this.table = table;
    this.fields = podFields(source);
    this.hasDeclared = declared.length > 0;
    this.hasOwnNames = table !== undefined || this.fields !== undefined || this.hasDeclared;
    // A format that goes by the program alone may accept any text, so it is never a source's own.
    this.own =
      sourcetype === ''
        ? undefined
        : allFormats().find(({ name, programs, lines }) => name === sourcetype && (lines || !programs));
  }

  /** For an event that has no colour codes. */
  shortcut(name: string): Shortcut | undefined {
    return this.hasOwnNames ? undefined : this.own?.shortcut?.(name);
  }

  /** Returns undefined for plain text. */
  parse(text: string, isOutermost: boolean, wanted?: string, program?: string): Layer | undefined {
    return (
      firstLayer(this.declared, text, wanted, program) ??
      (isOutermost ? this.own?.parse?.(text, wanted, program) : undefined) ??
      (program === undefined ? undefined : firstLayer(formatsOf(program), text, wanted, program)) ??
      layerByOpening(text, wanted, program)
    );
  }
}

function firstLayer(formats: readonly Format[], text: string, wanted?: string, program?: string): Layer | undefined {
  for (let i = 0; i < formats.length; i++) {
    const layer = formats[i].parse?.(text, wanted, program);
    if (layer) return layer;
  }
  return undefined;
}

function layerByOpening(text: string, wanted?: string, program?: string): Layer | undefined {
  return openingsOf(text)?.first(text, (format) => format.parse?.(text, wanted, program));
}

function formatsOf(program: string): readonly Format[] {
  let formats = byProgram.get(program);
  if (!formats) {
    if (byProgram.size >= MAX_KNOWN_PROGRAMS) byProgram.clear();
    formats = allFormats().filter(({ programs }) => programs?.test(program));
    // The name is copied, because a slice of an event would keep the text of all its neighbours alive.
    byProgram.set(Buffer.from(program).toString(), formats);
  }
  return formats;
}

/** For text that is not known to come from any source. */
export const ANY_SOURCE = new SourceFormats({});
