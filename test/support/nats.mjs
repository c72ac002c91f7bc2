import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** A real NATS with JetStream on loopback. `config` is the text of its configuration file. Stopping removes `folder`. */
export async function startNats(config = '', folder = mkdtempSync(join(tmpdir(), 'logidx-nats-'))) {
  writeFileSync(join(folder, 'nats.conf'), config);
  let port = -1;
  let running;
  const nats = {
    get url() {
      return `nats://127.0.0.1:${port}`;
    },
    folder,
    get pid() {
      return running.child.pid;
    },
    /** On the same port and data as before. */
    async start() {
      const args = ['-c', join(folder, 'nats.conf'), '-a', '127.0.0.1', '-p', String(port), '-js', '-sd', folder];
      // Debian puts it where only root's PATH looks.
      const env = { PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
      const child = spawn('nats-server', args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
      await once(child, 'spawn');
      running = { child, exit: once(child, 'exit') };
      let log = '';
      child.stderr.on('data', (text) => (log += text));
      while (!log.includes('Server is ready')) {
        if (child.exitCode !== null) throw new Error(`NATS did not start: ${log}`);
        await sleep(20);
      }
      port = Number(/client connections on \S+:(\d+)/.exec(log)[1]);
    },
    async kill() {
      running.child.kill('SIGKILL');
      await running.exit;
    },
    async stop() {
      await nats.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await nats.start();
  return nats;
}
