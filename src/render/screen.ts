/** Describes the terminal or pipe that output goes to. Nothing in this folder loads Ink, so pipes can use it too. */

import { inspect, type styleText } from 'node:util';
import { strftime } from '../time/strftime.js';
import { type Zone, zoneNamed } from '../time/zone.js';

export type Style = Parameters<typeof styleText>[0];

export type Colours = 'auto' | 'always' | 'never';

export interface Screen {
  readonly isTerminal: boolean;
  /** Whether log text is marked and escaped for a terminal, to which a pipe may lead too. */
  readonly isStyled: boolean;
  /** The width in cells, which is infinite for a pipe. */
  readonly width: number;
  readonly zone: Zone;
  paint(style: Style, text: string): string;
  /** Formats a time in microseconds, to the minute. */
  minute(micros: number): string;
}

const DEFAULT_WIDTH = 80;

/** Describes a stream. With no stream, it describes a pipe. */
export function screenOf(
  stream: NodeJS.WriteStream | undefined,
  zone: Zone = zoneNamed(undefined),
  colours: Colours = 'auto',
): Screen {
  const isTerminal = Boolean(stream?.isTTY);
  const hasColours = colours === 'always' || (colours === 'auto' && isTerminal && stream?.hasColors());
  return {
    isTerminal,
    isStyled: isTerminal || colours === 'always',
    width: isTerminal ? stream?.columns || DEFAULT_WIDTH : Number.POSITIVE_INFINITY,
    zone,
    paint: (style, text) => (hasColours && text !== '' ? styled(style, text) : text),
    minute: (micros) => strftime('%Y-%m-%d %H:%M', micros, zone),
  };
}

/** `styleText` would leave the codes out when standard output is a pipe, in some versions of Node. */
function styled(style: Style, text: string): string {
  const codes = [style].flat().map((name) => inspect.colors[name] as [number, number]);
  return codes.reduceRight((inner, [open, close]) => `\x1b[${open}m${inner}\x1b[${close}m`, text);
}
