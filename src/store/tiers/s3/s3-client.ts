/** The few S3 requests that logidx makes, signed, timed and retried. Objects are named by their `s3://` URLs. */

import { createHash } from 'node:crypto';
import { type IncomingHttpHeaders, request as requestHttp } from 'node:http';
import { request as requestHttps } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as Aws from 'aws4fetch';
import type * as Html from 'htmlparser2';
import { LogidxError, reasonOf } from '../../../base/errors.js';
import { requirePackage } from '../../../base/package.js';
import type { RemoteTraffic } from '../../../bucket/files.js';
import { parseRemoteUrl } from '../../../config/s3-url.js';
import { ArchivedObject } from './archived-object.js';
import { awsCredentials, type Credentials } from './aws-credentials.js';
import { type AwsSettings, awsSettings, REGION } from './aws-settings.js';

const FIRST_PAUSE_MILLISECONDS = 40;
const MAX_PAUSE_MILLISECONDS = 800;
const MAX_TIMEOUTS = 3;
/** After a request has used up its attempts, others fail at once for this long, so that a search soon ends. */
const REST_MILLISECONDS = 1000;
/** Profile files are read again this often, since their credentials may be renewed. */
const SETTINGS_LIFE_MILLISECONDS = 60_000;
const TRANSIENT_CODES = ['RequestTimeout', 'BadDigest', 'IncompleteBody'];
const EXPIRED_CODES = ['ExpiredToken', 'TokenRefreshRequired'];
/** The empty objects by which consoles and Hadoop's tools show a folder. */
const FOLDER_MARKER = /(?:\/|_\$folder\$)$/;

interface S3Request {
  readonly method: 'GET' | 'PUT' | 'DELETE';
  readonly key: string;
  readonly query?: Readonly<Record<string, string>>;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  readonly traffic?: RemoteTraffic;
}

interface S3Response {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

const clients = new Map<string, S3Client>();

/** The thread's client for the S3 bucket in a URL. */
export function clientFor(url: string): S3Client {
  const { bucket } = parseRemoteUrl(url);
  const key = `${bucket} ${process.env.AWS_ENDPOINT_URL}`;
  const client = clients.get(key) ?? new S3Client(bucket);
  clients.set(key, client);
  return client;
}

export class S3Client {
  /** Where S3 has said that the bucket is, if that is not the region in the settings. */
  private region: string | undefined;
  private known: { settings: Promise<AwsSettings>; until: number } | undefined;
  private readonly signingKeys = new Map<string, ArrayBuffer>();
  private outage: { error: LogidxError; until: number } | undefined;

  constructor(private readonly bucket: string) {}

  /** Undefined if there is no such object. A range is shorter than asked only at the object's end. */
  async get(url: string, range?: { start: number; end: number }, traffic?: RemoteTraffic): Promise<Buffer | undefined> {
    const headers = range && { range: `bytes=${range.start}-${range.end - 1}` };
    const { status, body } = await this.send({ method: 'GET', key: parseRemoteUrl(url).key, headers, traffic });
    if (status === 404) return undefined;
    if (status === 416) return Buffer.alloc(0);
    // A server may ignore the range.
    return range && status === 200 ? body.subarray(range.start, range.end) : body;
  }

  async put(url: string, body: Buffer): Promise<void> {
    const headers = { 'content-md5': createHash('md5').update(body).digest('base64') };
    await this.send({ method: 'PUT', key: parseRemoteUrl(url).key, headers, body });
  }

  /** Resolves to false if S3 has only hidden the object, as it does where it keeps versions. */
  async delete(url: string): Promise<boolean> {
    const { headers } = await this.send({ method: 'DELETE', key: parseRemoteUrl(url).key });
    return headers['x-amz-delete-marker'] !== 'true';
  }

  /** Yields each object's name relative to a URL, in order and from `after` on, except for the markers of folders. */
  async *list(url: string, pageSize = 1000, after?: string): AsyncGenerator<string> {
    const { key } = parseRemoteUrl(url);
    const prefix = key && `${key}/`;
    let token: string | undefined;
    do {
      const base = {
        'list-type': '2',
        'max-keys': String(pageSize),
        prefix,
        ...(after && { 'start-after': prefix + after }),
      };
      const query = token ? { ...base, 'continuation-token': token } : base;
      const page = await this.send({ method: 'GET', key: '', query });
      const texts = textsIn(page.body);
      if (texts('ListBucketResult').length === 0)
        throw this.failure(await this.settings(), 'does not answer as S3 does');
      for (const name of texts('Key')) if (!FOLDER_MARKER.test(name)) yield name.slice(prefix.length);
      [token] = texts('NextContinuationToken');
    } while (token);
  }

  private settings(): Promise<AwsSettings> {
    if (!this.known || this.known.until <= Date.now())
      this.known = { settings: awsSettings(), until: Date.now() + SETTINGS_LIFE_MILLISECONDS };
    return this.known.settings;
  }

  private async credentials(forceRefresh: boolean): Promise<{ settings: AwsSettings; credentials: Credentials }> {
    if (forceRefresh) this.known = undefined;
    try {
      const settings = await this.settings();
      return { settings, credentials: await awsCredentials(settings, forceRefresh) };
    } catch (error) {
      this.known = undefined;
      throw error instanceof LogidxError ? this.startOutage(error) : error;
    }
  }

  private startOutage(error: LogidxError): LogidxError {
    this.outage = { error, until: Date.now() + REST_MILLISECONDS };
    return error;
  }

  private async send(request: S3Request, hasExpired = false): Promise<S3Response> {
    let timeouts = 0;
    for (let attempt = 1; ; attempt++) {
      if (this.outage && this.outage.until > Date.now()) throw this.outage.error;
      const { settings, credentials } = await this.credentials(hasExpired && attempt === 1);
      const response = await this.attempt(settings, credentials, request).catch((error: Error) => error);
      if (response instanceof Timeout) timeouts++;
      if (!hasExpired && !(response instanceof Error) && EXPIRED_CODES.includes(errorCodeOf(response) ?? ''))
        return this.send(request, true);
      const problem =
        response instanceof Error ? networkError(response) : this.transientError(settings, request, response);
      if (problem === undefined) return response as S3Response;
      if (attempt >= settings.maxAttempts || timeouts >= MAX_TIMEOUTS)
        throw this.startOutage(this.failure(settings, `cannot be reached (${problem})`));
      const pause = Math.min(FIRST_PAUSE_MILLISECONDS * 2 ** (attempt - 1), MAX_PAUSE_MILLISECONDS);
      await sleep(pause * (0.5 + Math.random() / 2));
    }
  }

  /** Undefined for a usable answer; the error's text if a retry may help. Any other error is thrown. */
  private transientError(settings: AwsSettings, { method, key }: S3Request, response: S3Response): string | undefined {
    const { status, headers } = response;
    if (status < 300 || status === 416) return undefined;
    const code = errorCodeOf(response);
    if (code === 'InvalidObjectState') throw new ArchivedObject(`s3://${this.bucket}/${key}`);
    if (status === 404 && code === 'NoSuchKey' && method !== 'PUT') return undefined;
    const problem = code ? `${status} ${code}` : `status ${status}`;
    const region = String(headers['x-amz-bucket-region'] ?? settings.region);
    const hasMoved = region !== settings.region && status !== 403 && status !== 404 && REGION.test(region);
    if (hasMoved) this.region = region;
    if (hasMoved || status >= 500 || status === 429 || status === 408 || TRANSIENT_CODES.includes(code ?? ''))
      return problem;
    throw this.failure(settings, code === 'NoSuchBucket' ? 'does not exist' : `refused a ${method} (${problem})`);
  }

  private async attempt(
    settings: AwsSettings,
    credentials: Credentials,
    { method, key, query = {}, headers, body, traffic }: S3Request,
  ): Promise<S3Response> {
    const { endpoint, timeoutMilliseconds } = settings;
    const region = this.region ?? settings.region;
    const search = Object.entries(query).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const url = `${this.base(endpoint, region)}/${key.split('/').map(encodeURIComponent).join('/')}${search.length > 0 ? '?' : ''}${search.join('&')}`;
    const { AwsV4Signer } = requirePackage<typeof Aws>('aws4fetch');
    const signing = { ...credentials, region, cache: this.signingKeys };
    const signed = await new AwsV4Signer({ url, method, headers, service: 's3', ...signing }).sign();
    if (traffic) traffic.requests++;
    return new Promise((resolve, reject) => {
      const options = { method, headers: Object.fromEntries(signed.headers), timeout: timeoutMilliseconds };
      const sent = (signed.url.protocol === 'https:' ? requestHttps : requestHttp)(signed.url, options, (response) => {
        buffer(response).then((bytes) => {
          if (traffic) traffic.bytes += bytes.length;
          resolve({ status: response.statusCode ?? 0, headers: response.headers, body: bytes });
        }, reject);
      });
      sent.on('error', reject).on('timeout', () => {
        reject(new Timeout(`no answer for ${timeoutMilliseconds / 1000} s`));
        sent.destroy();
      });
      sent.end(body);
    });
  }

  private base(endpoint: string | undefined, region: string): string {
    const { bucket } = this;
    if (endpoint) return `${endpoint}/${bucket}`;
    const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
    // AWS's certificate covers only a name that is one label.
    return /^[a-z0-9-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`;
  }

  private failure({ endpoint }: AwsSettings, problem: string): LogidxError {
    return new LogidxError('REMOTE_FAILED', {
      message: `s3://${this.bucket} at ${endpoint ?? 'AWS'} ${problem}.`,
      remedy: "Check the bucket's name, the network and the AWS_* settings, then run the command again.",
    });
  }
}

class Timeout extends Error {}

/** Only the code is ever quoted: the rest of an error can repeat the request's credentials. */
function errorCodeOf({ status, body }: S3Response): string | undefined {
  return status < 300 ? undefined : /^[A-Za-z]{1,60}$/.exec(textsIn(body)('Code')[0] ?? '')?.[0];
}

function networkError(error: NodeJS.ErrnoException): string {
  return error.code ?? reasonOf(error);
}

/** Gives the texts of the XML elements of a name. */
function textsIn(xml: Buffer): (name: string) => string[] {
  const { parseDocument, DomUtils } = requirePackage<typeof Html>('htmlparser2');
  const document = parseDocument(xml.toString(), { xmlMode: true });
  return (name) => DomUtils.getElementsByTagName(name, document).map((element) => DomUtils.textContent(element));
}
