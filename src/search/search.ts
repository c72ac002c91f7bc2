/** One search, from its text and options to its results. It runs as it is read, and stops when the reader does. */

import { type LogidxError, refuseOption } from '../base/errors.js';
import { formatCount } from '../base/text.js';
import { TIME_EXAMPLES } from '../match/parse-clause.js';
import type { Columns, View } from '../spl/command.js';
import { ALL_TIME, type Pipeline } from '../spl/environment.js';
import type { RequiredFields } from '../spl/rows/required-fields.js';
import { viewOf } from '../spl/runtime/run.js';
import type { StoreFolder } from '../store/store-folder.js';
import { nowMicros } from '../time/calendar.js';
import { incompleteness } from './diagnostics/incompleteness.js';
import { Execution } from './execution.js';
import { IsolatedExecution } from './isolated.js';
import type { Result, Search, SearchOptions, SearchStats } from './options.js';
import { resultOf } from './results/result.js';
import { limited, ResultPage } from './results/result-page.js';
import { Session } from './session.js';

const MAX_TERMS = 200_000;

export function sessionFor(store: StoreFolder, options: SearchOptions): Session {
  const { tz, oldestFirst, scan = false, terms, keepsOrigin, isDirect, tuning, signal } = options;
  if (terms && terms.length > MAX_TERMS)
    refuseOption(`The list has more than ${formatCount(MAX_TERMS)} terms.`, 'Split it, and search for each part.');
  if (terms?.some((term) => /^\**$/.test(term))) refuseOption('The list has an empty term.', 'Take it out.');
  const direction = oldestFirst ? 1 : -1;
  const settings = {
    now: nowMicros(),
    zoneName: tz,
    direction,
    scan,
    terms,
    keepsOrigin,
    isDirect,
    ...tuning,
  } as const;
  const allTime = new Session(store, { ...settings, requested: ALL_TIME });
  const bound = (name: 'earliest' | 'latest'): number => {
    const given = options[name];
    return given === undefined ? ALL_TIME[name] : timeOption(allTime, name, given);
  };
  const requested = { earliest: bound('earliest'), latest: bound('latest') };
  return new Session(store, { ...settings, requested, countsFromData: allTime.countsFromData }, signal);
}

/** Microseconds. */
export function timeOption(session: Session, name: string, given: Date | string): number {
  const micros = given instanceof Date ? given.getTime() * 1000 : session.parseTime(String(given));
  if (micros !== undefined && !Number.isNaN(micros)) return micros;
  return refuseOption(`"${given}" is not a time that ${name} can take.`, TIME_EXAMPLES);
}

export class SearchRun implements Search {
  readonly session: Session;
  readonly pipeline: Pipeline;
  /** The one that is running. A follower starts one after another. */
  execution: Pick<Execution, 'pages' | 'columns'>;
  /** Whether results were left out because of the limit. Known only if `pages` was told to find out. */
  hasMore = false;
  private hasRun = false;

  constructor(
    store: StoreFolder,
    readonly query: string,
    private readonly options: SearchOptions,
  ) {
    const { limit, timeoutMilliseconds: timeout } = options;
    if (limit !== undefined && !(Number.isSafeInteger(limit) && limit > 0)) {
      refuseOption(`The limit cannot be ${limit}.`, 'Give a whole number above 0, or none.');
    }
    if (timeout !== undefined && !(timeout > 0)) {
      refuseOption(`The time limit cannot be ${timeout}.`, 'Give a number above 0, or none.');
    }
    this.session = sessionFor(store, options);
    this.pipeline = this.session.parse(query);
    if (options.terms && !this.pipeline.filter)
      refuseOption('A list of terms picks events, and this query reads none.', 'Start it with a search, or with *.');
    this.execution = timeout
      ? new IsolatedExecution(this.session, query, timeout)
      : new Execution(this.session, this.pipeline, this.session.settings.direction);
  }

  get stats(): SearchStats {
    return this.session.funnel.stats;
  }

  get warnings(): string[] {
    return [...this.session.warnings];
  }

  get view(): View {
    return viewOf(this.pipeline.steps);
  }

  /** Known once the first page has come, or the pages have ended. */
  get columns(): Columns {
    return this.execution.columns;
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Result> {
    for await (const page of this.pages()) {
      for (const row of page.rows()) {
        this.options.signal?.throwIfAborted();
        yield resultOf(row);
      }
    }
    const incomplete = this.incompleteness();
    if (incomplete) throw incomplete;
  }

  /** With `looksFurther`, it goes on past the limit just far enough to set `hasMore`. */
  async *pages(
    limit = this.options.limit ?? Number.POSITIVE_INFINITY,
    looksFurther = false,
    wanted?: RequiredFields,
  ): AsyncGenerator<ResultPage> {
    if (this.hasRun) refuseOption('This search has already run.', 'Call search again.');
    this.hasRun = true;
    const { signal } = this.options;
    const noteMore = (): void => {
      this.hasMore = true;
    };
    signal?.throwIfAborted();
    try {
      for await (const page of limited(
        this.execution.pages(wanted, limit + Number(looksFurther)),
        limit,
        looksFurther ? noteMore : undefined,
      )) {
        signal?.throwIfAborted();
        yield new ResultPage(page.content, this.session);
      }
    } finally {
      this.session.funnel.end();
    }
  }

  incompleteness(): LogidxError | undefined {
    return incompleteness(this.session, this.query, this.options);
  }
}
