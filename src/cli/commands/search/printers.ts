/** Picks the printer for a search's results. */

import type { Screen } from '../../../render/screen.js';
import type { StartFrame } from '../../../search/api.js';
import type { Printer } from '../../output/printer.js';
import type { Engine } from './engine.js';
import { formatOf, type SearchFlags } from './flags.js';

export interface PrinterOptions extends Pick<Engine, 'sources'> {
  readonly flags: SearchFlags;
  readonly screen: Screen;
  readonly regex: string | undefined;
}

export async function printerFor(
  start: StartFrame,
  { flags, screen, regex, sources }: PrinterOptions,
): Promise<Printer> {
  if (flags.count) return countPrinter;
  const format = formatOf(start.view === 'events', flags, screen);
  switch (format) {
    case 'json':
      return (await import('../../output/json.js')).jsonPrinter(flags.typed ?? false);
    case 'csv':
    case 'tsv':
    case 'markdown':
      return (await import('../../output/delimited.js')).delimitedPrinter(format, screen.zone);
    case 'table': {
      const { followedTablePrinter, patternPrinter, tablePrinter } = await import('../../output/table.js');
      if (flags.follow) return followedTablePrinter(screen);
      if (flags.format) return tablePrinter('table', screen);
      return start.viewCommand === 'patterns' ? patternPrinter(screen) : tablePrinter(start.view, screen);
    }
    case 'html':
      throw new Error('A report is written whole, and has no printer.');
    case 'raw': {
      const hasLabels = screen.isTerminal && !flags.format && !flags.withSource;
      const labels = hasLabels && new (await import('../../../render/labels.js')).Labels(await sources());
      const pattern =
        regex && screen.isStyled ? (await import('../../../spl/regex/index.js')).compilePattern(regex, 'g') : undefined;
      const marked = { clause: start.clause, regex: pattern?.regex };
      const origin = labels || (flags.withSource ? 'path' : 'none');
      return (await import('../../output/events.js')).eventPrinter({ origin, marked }, screen);
    }
  }
}

const countPrinter: Printer = async function* (frames) {
  for await (const frame of frames) if (frame.kind === 'rows') yield `${frame.rows[0].get('count')}\n`;
};
