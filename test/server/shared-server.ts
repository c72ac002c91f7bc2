import { beforeAll, beforeEach } from 'vitest';
import { bodyOf, serverForFile } from './support.js';

/**
 * One server for all the tests of a file. Each test has an index of its own, which its posts go to and its searches
 * read, unless `index` is given.
 */
export function sharedServer({ args, index } = {}) {
  const server = serverForFile({ args });
  let tests = 0;
  beforeAll(() => {
    const { call, results } = server;
    server.call = (path, init) => {
      const url = new URL(server.url + path);
      if (path.startsWith('/services/collector') && !url.searchParams.has('index'))
        url.searchParams.set('index', server.index);
      return call(url.pathname + url.search, init);
    };
    server.post = (envelopes, init) => server.call('/services/collector', { body: bodyOf(envelopes), ...init });
    server.results = (query, indexes = `index=${server.index}`) => results(`search ${indexes} ${query}`);
    server.texts = async (query = '') =>
      (await server.results(`${query} | table _raw`)).map(({ _raw }) => _raw).reverse();
  });
  beforeEach(() => {
    server.index = index ?? `test${tests++}`;
  });
  return server;
}
