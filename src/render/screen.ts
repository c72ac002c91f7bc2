/** What text is being drawn for. Nothing in this folder loads Ink, so piped commands can use it too. */

import { styleText } from 'node:util';
import { strftime } from '../time/strftime.js';
import { type Zone, zoneNamed } from '../time/zone.js';

export type Style = Parameters<typeof styleText>[0];

export interface Screen {
  readonly isTerminal: boolean;
  /** In cells. Infinite for a pipe. */
  readonly width: number;
  readonly zone: Zone;
  paint(style: Style, text: string): string;
  /** A time in microseconds, to the minute. */
  minute(micros: number): string;
}

const DEFAULT_WIDTH = 80;

/** With no stream, that of a pipe. */
export function screenOf(stream: NodeJS.WriteStream | undefined, zone: Zone = zoneNamed(undefined)): Screen {
  const isTerminal = Boolean(stream?.isTTY);
  const hasColours = isTerminal && stream?.hasColors();
  return {
    isTerminal,
    width: isTerminal ? stream?.columns || DEFAULT_WIDTH : Number.POSITIVE_INFINITY,
    zone,
    paint: (style, text) => (hasColours && text !== '' ? styleText(style, text) : text),
    minute: (micros) => strftime('%Y-%m-%d %H:%M', micros, zone),
  };
}
