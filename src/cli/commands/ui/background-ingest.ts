/** Starts and stops the process that ingests for the UI, and passes on its progress. */

import { type ChildProcess, fork } from 'node:child_process';
import { constants, setPriority } from 'node:os';
import { builtFile } from '../../../base/package.js';
import type { IngestReport, IngestRequest } from '../../../ui/ingest-process.js';
import type { IngestUpdate } from '../../../ui/state/host.js';
import { noticeLines } from '../../output/notices.js';

/** The process is killed after this long. That loses nothing that it has committed. */
const STOP_MILLISECONDS = 3000;

export class BackgroundIngest {
  private child: ChildProcess | undefined;
  private exit: Promise<void> = Promise.resolve();

  constructor(private readonly order: IngestRequest) {}

  /** Starts the process. The UI calls this just before its first screen, so that start-up is not slowed. */
  watch(listener: (news: IngestUpdate) => void): void {
    const input = this.order.paths.includes('-') ? 'inherit' : 'ignore';
    const child = fork(builtFile('ingest-process.cjs'), { stdio: [input, 'ignore', 'ignore', 'ipc'], execArgv: [] });
    const fail = (text: string): void => listener({ notices: [{ text, isProblem: true }], isCaughtUp: true });
    this.child = child;
    try {
      if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    } catch {
      // The process already has a lower priority, which cannot be raised.
    }
    child.on('message', ({ progress, notices = [], failure, isCaughtUp }: IngestReport) => {
      const notes = noticeLines(notices).map((text) => ({ text, isProblem: text.startsWith('error') }));
      listener({ progress, notices: notes, isCaughtUp });
      if (failure) fail(failure);
    });
    this.exit = new Promise((resolve) => {
      const ended = (cause: unknown): void => {
        fail(`The ingest has stopped (${cause}). What it read is kept: run the same command to go on.`);
        resolve();
      };
      child.on('error', ended).on('exit', (code, signal) => ended(signal ?? `exit code ${code}`));
    });
    child.send(this.order);
  }

  async stop(): Promise<void> {
    const { child } = this;
    if (child?.connected) child.disconnect();
    const timer = setTimeout(() => child?.kill('SIGKILL'), STOP_MILLISECONDS);
    await this.exit;
    clearTimeout(timer);
  }
}
