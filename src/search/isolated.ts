/** Runs a whole search in a thread of its own, which can be ended at any point, even inside a regex. */

import { LogidxError } from '../base/errors.js';
import { disk } from '../base/file-system.js';
import { formatDuration } from '../base/text.js';
import { inWorkerThread } from '../base/threads/rpc.js';
import type { Columns } from '../spl/command.js';
import type { Row } from '../spl/rows/row.js';
import { StoreFolder } from '../store/store-folder.js';
import { Execution } from './execution.js';
import type { FunnelState } from './funnel.js';
import { ResultPage } from './results/result-page.js';
import { MatchPage, type PortablePage } from './scan/page.js';
import { Session, type SessionSettings } from './session.js';

interface SearchOrder {
  readonly storePath: string;
  readonly settings: SessionSettings;
  readonly query: string;
  readonly maxRows: number | undefined;
}

interface Reply {
  /** Absent at the end. */
  readonly content?: Row[] | PortablePage;
  readonly columns: Columns;
}

/** The thread's side. */
export class SearchService {
  private session!: Session;
  private execution!: Execution;
  private pages!: AsyncGenerator<ResultPage>;

  begin({ storePath, settings, query, maxRows }: SearchOrder): void {
    this.session = new Session(new StoreFolder(disk, storePath), settings);
    this.execution = new Execution(this.session, this.session.parse(query), settings.direction);
    this.pages = this.execution.pages(undefined, maxRows);
  }

  async next(): Promise<Reply> {
    const content = ((await this.pages.next()).value as ResultPage | undefined)?.content;
    return { content: content instanceof MatchPage ? content.portable() : content, columns: this.execution.columns };
  }

  async close(): Promise<{ funnel: FunnelState; warnings: string[] }> {
    await this.pages.return(undefined);
    return { funnel: this.session.funnel.state(), warnings: [...this.session.warnings] };
  }
}

/** The caller's side. The session is told what the thread skipped and warned of, once it has ended. */
export class IsolatedExecution {
  columns: Columns;

  constructor(
    private readonly session: Session,
    private readonly query: string,
    private readonly timeoutMilliseconds: number,
  ) {}

  async *pages(_wanted?: unknown, maxRows?: number): AsyncGenerator<ResultPage> {
    const { session, query, timeoutMilliseconds } = this;
    const thread = inWorkerThread<SearchService>('isolated-worker.cjs');
    const deadline = AbortSignal.timeout(Math.min(Math.ceil(timeoutMilliseconds), MAX_TIMER_MILLISECONDS));
    const stop = (): void => void thread.stop();
    for (const signal of [deadline, session.signal]) signal?.addEventListener('abort', stop);
    let isRunning = false;
    try {
      await thread.call('begin', { storePath: session.store.path, settings: session.settings, query, maxRows });
      isRunning = true;
      for (;;) {
        const { content, columns } = await thread.call('next', undefined);
        this.columns = columns;
        if (!content) return;
        yield new ResultPage(Array.isArray(content) ? content : new MatchPage(content.runs, content.numbers));
      }
    } catch (error) {
      isRunning = false;
      session.signal?.throwIfAborted();
      throw deadline.aborted ? timedOut(timeoutMilliseconds) : error;
    } finally {
      // A thread that has just been stopped has nothing more to tell.
      const end = isRunning ? await thread.call('close', undefined).catch(() => undefined) : undefined;
      if (end) session.funnel.adopt(end.funnel);
      for (const warning of end?.warnings ?? []) session.warn(warning);
      session.signal?.removeEventListener('abort', stop);
      await thread.stop();
    }
  }
}

export const MAX_TIMER_MILLISECONDS = 2 ** 31 - 1;

export function timedOut(milliseconds: number): LogidxError {
  return new LogidxError('LIMIT_EXCEEDED', {
    message: `The search was stopped at its time limit of ${formatDuration(milliseconds)}.`,
    remedy: 'Narrow it, or raise the limit. A regex with nested repeats, such as (a+)+, can take for ever.',
  });
}
