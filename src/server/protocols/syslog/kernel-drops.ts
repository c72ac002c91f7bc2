/** Counts the datagrams that the kernel drops when a socket's buffer is full. Only Linux reports them. */

import { readdirSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { unlessMissing } from '../../../base/file-system.js';
import { plural } from '../../../base/text.js';
import type { Services } from '../../services.js';

const CHECK_MILLISECONDS = 250;
const LOG_MILLISECONDS = 60_000;
/** The columns of `/proc/net/udp` and `udp6`. */
const COLUMN = { address: 1, inode: 9, drops: 12 } as const;

export class KernelDropCounter {
  private readonly reader: ReturnType<typeof dropsReader>;
  private counted = 0;
  private logged = 0;
  private checkTimer: NodeJS.Timeout | undefined;
  private logTimer: NodeJS.Timeout | undefined;

  constructor(
    address: AddressInfo,
    private readonly services: Pick<Services, 'metrics' | 'log'>,
  ) {
    this.reader = dropsReader(address);
  }

  /** Call this for each datagram. Drops happen only while the buffer has datagrams, so an idle socket is not polled. */
  checkSoon(): void {
    this.checkTimer ??= setTimeout(async () => {
      this.checkTimer = undefined;
      await this.check();
      if (!this.logTimer) this.log();
    }, CHECK_MILLISECONDS).unref();
  }

  /** Call this before closing the socket, because the kernel's count goes away with it. */
  async close(): Promise<void> {
    await this.check();
    this.log();
  }

  private async check(): Promise<void> {
    const total = (await (await this.reader)()) ?? 0;
    if (total <= this.counted) return;
    this.services.metrics.syslogDropped.inc(total - this.counted);
    this.counted = total;
  }

  private log(): void {
    this.logTimer = undefined;
    if (this.logged === this.counted) return;
    this.logged = this.counted;
    this.logTimer = setTimeout(() => this.log(), LOG_MILLISECONDS).unref();
    this.services.log(
      `The system has dropped ${plural(this.counted, 'syslog datagram')} since the start, because they came faster ` +
        'than they were read. Raise net.core.rmem_max to 8388608 and restart, or send over TCP.',
    );
  }
}

/** Resolves to a function that returns the socket's drop count, or undefined if the system does not report it. */
async function dropsReader({ family, port }: AddressInfo): Promise<() => Promise<number | undefined>> {
  const rows = async (): Promise<string[][]> => {
    const table = await readFile(`/proc/self/net/${family === 'IPv6' ? 'udp6' : 'udp'}`, 'latin1').catch(() => '');
    return table
      .split('\n')
      .map((line) => line.trim().split(/\s+/))
      .filter((row) => Number.parseInt(row[COLUMN.address]?.split(':')[1], 16) === port);
  };
  // Another program may have the same port at another address.
  const candidates = await rows();
  const own = candidates.length > 1 ? openFiles() : undefined;
  const inode = candidates.map((row) => row[COLUMN.inode]).find((one) => own?.has(`socket:[${one}]`) ?? true);
  return async () => {
    const drops = inode && (await rows()).find((row) => row[COLUMN.inode] === inode)?.[COLUMN.drops];
    return drops ? Number(drops) : undefined;
  };
}

function openFiles(): Set<string | undefined> {
  return new Set(
    readdirSync('/proc/self/fd').map((name) => unlessMissing(() => readlinkSync(`/proc/self/fd/${name}`))),
  );
}
