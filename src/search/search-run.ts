/** Runs one search request in this thread, and gives its results as frames. Every transport ends here. */

import { refuseOption } from '../base/errors.js';
import type { Pipeline } from '../spl/command.js';
import { ALL_FIELDS, type RequiredFields } from '../spl/rows/required-fields.js';
import { viewOf } from '../spl/runtime/run.js';
import type { ArrivalCursor, Frame, OutputShape, SearchRequest, SearchStream, StartFrame, Summary } from './api.js';
import { hasInnerRange } from './browse/inner-range.js';
import { incompleteness } from './diagnostics/incompleteness.js';
import { Execution } from './execution.js';
import { finiteEnds } from './plan.js';
import { QueryContext } from './query-context.js';
import { limited, type ResultPage } from './results/result-page.js';
import type { SearchTarget } from './store-view.js';
import { mustSuitAlert } from './unattended.js';

export class SearchRun implements SearchStream {
  readonly context: QueryContext;
  readonly pipeline: Pipeline;
  private execution: Execution;
  private arrivals: ArrivalCursor | undefined;
  private readonly shape: OutputShape;
  private count = 0;
  private hasMore = false;

  /** Parses the query, and throws if it is malformed. No bucket is opened until the frames are read. */
  constructor(
    target: SearchTarget,
    private readonly request: SearchRequest,
    signal?: AbortSignal,
  ) {
    this.context = QueryContext.open(target, request, signal);
    this.pipeline = this.context.parse(request.query);
    const isTable = viewOf(this.pipeline.steps) !== 'events';
    if (request.terms && !this.pipeline.filter)
      refuseOption('A list of terms picks events, and this query reads none.', 'Start it with a search, or with *.');
    if (request.isAlert || request.arrivals) mustSuitAlert(this.context, this.pipeline, request.arrivals !== undefined);
    if (request.context && isTable) {
      refuseOption(
        '-A, -B and -C show the neighbours of events, and this search gives a table.',
        'Leave out the flag, or the commands that make the table.',
      );
    }
    if (request.context || readsAgain(this.pipeline)) this.context.store.logs?.expectRereading();
    this.shape = (isTable && request.forTable) || request;
    this.execution = new Execution(this.context, this.pipeline, this.context.settings.direction);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Frame> {
    yield this.startFrame();
    const { fields } = this.shape;
    const required = fields ? new Set(fields === 'text' ? ['_raw'] : fields) : ALL_FIELDS;
    let pages = this.matches(required);
    if (this.request.context) {
      const { withContext } = await import('./results/context-groups.js');
      pages = withContext(this.context, pages, this.request.context, required);
    }
    for await (const page of pages) {
      const { columns, startsGroup } = page;
      if (fields === 'text') yield { kind: 'text', text: page.text() };
      else yield { kind: 'rows', rows: page.rows(required), columns, startsGroup };
    }
  }

  summary(): Summary {
    const { context, request, count, hasMore } = this;
    const { funnel } = context;
    return {
      count,
      hasMore,
      columns: this.execution.columns,
      stats: funnel.stats,
      warnings: [...context.warnings, ...(funnel.stats.events.matched === 0 ? context.warningsIfEmpty : [])],
      termsHit: funnel.termsHit.size,
      incompleteness: incompleteness(context, request),
      funnel: request.wantsFunnel ? funnel.summary() : undefined,
      files: context.store.logs?.report,
      arrivals: this.arrivals,
    };
  }

  private startFrame(): StartFrame {
    const { filter, steps } = this.pipeline;
    return {
      kind: 'start',
      view: viewOf(steps),
      viewCommand: steps.findLast(({ command }) => command.view)?.name,
      commands: steps.map(({ name }) => name),
      clause: filter?.clause,
      ...(hasInnerRange(this.pipeline) && { hasInnerRange: true }),
      ...finiteEnds(this.context.settings.requested),
    };
  }

  private async *matches(required: RequiredFields): AsyncGenerator<ResultPage> {
    const pages = this.request.follow
      ? (await import('./follow/follow.js')).follow(this.context, this.pipeline, this.shape.limit)
      : this.upToLimit(required);
    for await (const page of pages) {
      this.count += page.length;
      yield page;
    }
  }

  private async keepToArrivals(cursor: ArrivalCursor): Promise<void> {
    const { context, pipeline } = this;
    context.store.mustExist();
    const arrivals = new (await import('./follow/arrivals.js')).Arrivals(context.store, cursor);
    this.execution = new Execution(context, pipeline, context.settings.direction, { entries: await arrivals.take() });
    this.arrivals = arrivals.cursor;
  }

  private async *upToLimit(required: RequiredFields): AsyncGenerator<ResultPage> {
    const { signal, funnel } = this.context;
    const { looksFurther = false } = this.request;
    const limit = this.shape.limit || Number.POSITIVE_INFINITY;
    const onMore = (): void => {
      this.hasMore = true;
    };
    signal?.throwIfAborted();
    try {
      if (this.request.arrivals) await this.keepToArrivals(this.request.arrivals);
      const pages = this.execution.pages(required, limit + Number(looksFurther));
      for await (const page of limited(pages, limit, looksFurther ? onMore : undefined)) {
        signal?.throwIfAborted();
        yield page;
      }
    } finally {
      funnel.end();
    }
  }
}

/** Whether the query may run more than one search of the events. */
function readsAgain({ filter, steps }: Pipeline): boolean {
  return (
    !filter ||
    [filter, ...steps].some(({ subsearches }) => subsearches.length > 0) ||
    steps.some(({ name }) => name === 'map')
  );
}
