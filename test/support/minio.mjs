import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsClient } from 'aws4fetch';

export const KEYS = { accessKeyId: 'logidx-tester', secretAccessKey: 'not-a-real-secret-7f3a' };

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A real MinIO on loopback, with the bucket `logs`. */
export async function startMinio() {
  const probe = createServer();
  const port = await listening(probe);
  await once(probe.close(), 'close');
  const folder = mkdtempSync(join(tmpdir(), 'logidx-minio-'));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    MINIO_UPDATE: 'off',
    MINIO_BROWSER: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
    MINIO_ROOT_USER: KEYS.accessKeyId,
    MINIO_ROOT_PASSWORD: KEYS.secretAccessKey,
  };
  const endpoint = `http://127.0.0.1:${port}`;
  const client = new AwsClient({ ...KEYS, service: 's3', region: 'us-east-1', retries: 0 });
  const send = (path, init) => client.fetch(`${endpoint}/${path}`, init);
  let kill;
  const start = async () => {
    const args = ['server', join(folder, 'data'), '--address', `127.0.0.1:${port}`];
    const child = spawn('minio', args, { env, stdio: 'ignore' });
    await once(child, 'spawn');
    const exit = once(child, 'exit');
    kill = () => {
      child.kill('SIGKILL');
      return exit;
    };
    // 409 says that it has the bucket already.
    while (![200, 409].includes((await send('logs', { method: 'PUT' }).catch(() => {}))?.status)) {
      if (child.exitCode !== null) throw new Error('MinIO did not start.');
      await sleep(100);
    }
  };
  await start();
  return {
    endpoint,
    send,
    /** All that logidx needs to reach it, and nothing of this machine's own AWS settings. */
    env: (url = endpoint) => ({
      ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (name.startsWith('AWS_') ? [[name, '']] : []))),
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_ENDPOINT_URL: url,
      AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
      AWS_CONFIG_FILE: join(folder, 'none'),
      AWS_SHARED_CREDENTIALS_FILE: join(folder, 'none'),
    }),
    async keys(prefix) {
      const xml = await (await send(`logs?list-type=2&prefix=${encodeURIComponent(prefix)}`)).text();
      return [...xml.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => key);
    },
    /** The XML of temporary credentials. */
    async assumeRole() {
      const body = 'Action=AssumeRole&Version=2011-06-15&DurationSeconds=3600';
      const headers = { 'content-type': 'application/x-www-form-urlencoded' };
      return (await send('', { method: 'POST', body, headers, aws: { service: 'sts' } })).text();
    },
    kill: () => kill(),
    /** On the same port and data as before. */
    start,
    async stop() {
      await kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Passes requests on, unless `proxy.fault(request)` says drop, hang, delay, fail, archive, expire, cut or flip. */
export async function startProxy(endpoint) {
  const proxy = { fault: () => undefined };
  const server = createServer(async (incoming, outgoing) => {
    const fault = proxy.fault(incoming);
    if (fault === 'hang') return;
    if (fault === 'drop') return incoming.socket.destroy();
    if (fault === 'fail') return outgoing.writeHead(503).end('<Error><Code>SlowDown</Code></Error>');
    if (fault === 'archive') return outgoing.writeHead(403).end('<Error><Code>InvalidObjectState</Code></Error>');
    if (fault === 'expire') return outgoing.writeHead(400).end('<Error><Code>ExpiredToken</Code></Error>');
    if (fault === 'delay') await sleep(150);
    const { method, headers, url } = incoming;
    const passed = request(endpoint + url, { method, headers }, async (response) => {
      const body = Buffer.concat(await response.toArray());
      if (fault === 'flip' && response.statusCode < 300) body[body.length >> 1] ^= 1;
      outgoing.writeHead(response.statusCode, response.headers);
      if (fault === 'cut') outgoing.write(body.subarray(0, body.length >> 1), () => outgoing.destroy());
      else outgoing.end(body);
    });
    incoming.pipe(passed.on('error', () => outgoing.destroy()));
  });
  const url = `http://127.0.0.1:${await listening(server)}`;
  return Object.assign(proxy, { url, stop: () => server.close().closeAllConnections() });
}
