/** The views that open over the results: an event's detail, its source, and pages of text. */

import type { FieldValue } from '../../explore/query-edit.js';
import { textIn, timeIn } from '../../explore/rows.js';
import type { Clause } from '../../match/clause.js';
import { justBefore, startOf } from '../../search/browse/position.js';
import type { FoundRow, NeighboursRequest } from '../../search/browse/requests.js';
import { valuesOf } from '../../spl/rows/row.js';
import { Cursor, Scroll } from './cursor.js';
import { type ErrorInfo, errorText, type UiContext } from './host.js';
import { Pager } from './pager.js';

const NEIGHBOURS_SHOWN = 20;
const LINES_PER_PAGE = 200;
const MAX_IDS = 20;
const ID_SEARCH_CHARACTERS = 4000;
/** An address, a UUID, or a long word with a run of digits or hex in it. */
const ID =
  /(?<![\w.])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-z]{0,40}\d)[\da-f]{12,128}\b|[a-z]{2,20}_-?\d{6,40}\w{0,40})/gi;
const LAST_FIELDS = ['host', 'source', 'sourcetype', 'index'];

type Origin = Pick<NeighboursRequest, 'host' | 'source' | 'line' | 'time'>;

/** Where an event came from. Returns undefined if a command has removed its source, line or time. */
export function originOf(row: FoundRow): Origin | undefined {
  const [host, source, line, time] = [textIn(row, 'host'), textIn(row, 'source'), textIn(row, '_line'), timeIn(row)];
  return source && line && time !== undefined ? { host, source, line: Number(line), time } : undefined;
}

export class Detail {
  readonly kind = 'detail';
  /** An entry for each value of each field, and for each id or address in the text that is in no field. */
  entries: FieldValue[];
  readonly cursor = new Cursor(() => this.entries.length);
  readonly text = new Scroll();
  before: readonly FoundRow[] = [];
  after: readonly FoundRow[] = [];

  /** `query` is the search that the row came from. It is run again to fetch the whole of a row that was cut. */
  constructor(
    public row: FoundRow,
    query: string | undefined,
    private readonly context: UiContext,
  ) {
    this.entries = entriesOf(row);
    this.load(query).catch((error: ErrorInfo) => context.warn(errorText(error)));
  }

  get chosen(): FieldValue | undefined {
    return this.entries[this.cursor.index];
  }

  /** Selects the entry that is most likely to be an id. */
  selectId(): void {
    const isId = ({ field = '', value }: FieldValue): boolean => value.match(ID)?.[0] === value || /id$/i.test(field);
    this.cursor.select(this.entries.findIndex(isId));
  }

  private async load(query: string | undefined): Promise<void> {
    const { searcher } = this.context;
    const origin = originOf(this.row);
    if (this.row.isCut) {
      const paging = { after: justBefore(this.row.place), direction: 1, limit: 1 } as const;
      const whole = query
        ? await searcher.ask('search', { query, ...paging })
        : origin && (await searcher.ask('neighbours', { ...origin, ...paging }));
      this.row = whole?.rows[0] ?? this.row;
      this.entries = entriesOf(this.row);
      this.context.changed();
    }
    if (origin) {
      const request = { ...origin, limit: NEIGHBOURS_SHOWN };
      const before = await searcher.ask('neighbours', { ...request, after: startOf(origin.line), direction: -1 });
      const after = await searcher.ask('neighbours', { ...request, after: startOf(origin.line + 1), direction: 1 });
      [this.before, this.after] = [before.rows.toReversed(), after.rows];
    }
    this.context.changed();
  }
}

function entriesOf(row: FoundRow): FieldValue[] {
  const fields = row.fields
    .filter(([name]) => !name.startsWith('_'))
    .flatMap(([field, value]) => valuesOf(value).map((text) => ({ field, value: text })));
  const ids = [...new Set(textIn(row, '_raw').slice(0, ID_SEARCH_CHARACTERS).match(ID))]
    .filter((id) => !fields.some(({ value }) => value === id))
    .slice(0, MAX_IDS);
  const isLast = ({ field }: { field: string }): boolean => LAST_FIELDS.includes(field);
  return [...fields.filter((it) => !isLast(it)), ...ids.map((value) => ({ value })), ...fields.filter(isLast)];
}

/** The events of one source, in the order of their lines. */
export class Source {
  readonly kind = 'source';
  readonly pager: Pager;

  constructor(
    readonly origin: Origin,
    readonly marked: Clause | undefined,
    context: UiContext,
  ) {
    this.pager = new Pager({
      pageRows: LINES_PER_PAGE,
      changed: () => context.changed(),
      load: (paging, options) => context.searcher.ask('neighbours', { ...origin, ...paging }, options),
    });
    this.pager.openAt(startOf(origin.line));
  }
}

export class TextPage {
  readonly scroll = new Scroll();

  constructor(readonly kind: 'help' | 'notes') {}
}
