/** Seeded events that look like real logs of each grammar, some of them mutated into things that only nearly do. */

export function seeded(seed) {
  let state = seed * 7919 + 13;
  const random = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    const more = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((more ^ (more >>> 15)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(random() * count);
  return { random, below, pick: (items) => items[below(items.length)] };
}

// biome-ignore format: a table
const SIGNS = [
  ' ', ' ', '"', '"', "'", '=', '=', ',', ';', '&', '|', '(', ')', '[', ']', '{', '}', '<', '>', '/', '?', ':', '.', '-', '_', '@', '\\', '\\"', '\\n',
  '\\u0061', '%20', '%', '#012', '\t', '\n', '\r', '\0', '\x1b[31m', 'é', '\u0301', '日', '\u212a', 'İ', '\u00a0', '\ufeff', '0', '7', 'x', 'E',
  ' level=warn', 'level=', ' user=eve', 'user', ',user=eve', '"user":"eve",', ' status=500', '?status=500', ' pid=9', '253pid=1', ' ERROR ', 'ERROR:',
  '[WARN]', ' {"level":"fatal","user":"eve"}', ' "GET /x HTTP/1.1" 404 5', 'Mozilla/5.0 (', ' rhost=10.9.9.9', '1.2.3.4', 'message repeated 2 times: [',
];
const USERS = ['bob', 'Alice', 'josé', 'root', 'bob@example.com', '-', '', 'a b', '42'];
const LEVELS = ['info', 'info', 'warn', 'error', 'debug', 'fatal', 'warning', 'notice', 'high'];
// biome-ignore format: a table
const MESSAGES = [
  'connection reset by peer', 'reset the connection', 'cache hit', 'paid 12.50 for order 4711', 'user=carol left', 'retry level=debug',
  'say "hi" to C:\\temp', 'timeout\n\tat shop.Cart.run(Cart.java:42)', 'größe überschritten', 'id 5eed0fca11ab1e00 done', '',
];
const PATHS = ['/', '/login', '/search?q=tea&user=dan', '/a%20b/c.js', '/orders/4711', '/x;y=1'];
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

function timesOf(micros, zone, nanos) {
  const date = new Date(Math.floor(micros / 1000) + zone * 60_000);
  const [, year, month, day, clock, millis] = /(\d+)-(\d+)-(\d+)T(.{8})\.(\d+)/.exec(date.toISOString());
  const offset = zone === 0 ? '+00:00' : zone > 0 ? '+05:30' : '-08:00';
  const fine = `${millis}${String(micros % 1000).padStart(3, '0')}`;
  const name = MONTHS[month - 1];
  const iso = `${year}-${month}-${day}T${clock}`;
  return {
    iso: [`${iso}.${millis}Z`, `${iso}${offset}`, `${iso}.${fine}${offset}`, `${iso}.${fine}${nanos}Z`],
    spaced: [
      `${year}-${month}-${day} ${clock},${millis}`,
      `${year}/${month}/${day} ${clock}`,
      `${month}/${day}/${year} ${clock}.${fine}`,
    ],
    bsd: `${name} ${day.replace(/^0/, ' ')} ${clock}`,
    access: `${day}/${name}/${year}:${clock} ${offset.replace(':', '')}`,
  };
}

const TABLE = { columns: ['time', 'user', 'status', 'level', 'note'], delimiter: ',' };
const LOG_TABLE = { columns: ['time', 'user', 'status', 'level', 'message'], delimiter: ';' };
const cell = (value, isQuoted) => (isQuoted || /[",;\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);
const pair = (value) => (/^[^\s"]*$/.test(value) ? value : JSON.stringify(value));

/** Each kind is its source type, its lines, and perhaps its table. `v` has the values, and `form` picks among spellings. */
// biome-ignore format: a table
const KINDS = [
  ['json', (v, form) => JSON.stringify(form([
    { time: v.iso, level: v.level, user: v.user, req: { path: v.path, status: v.status }, ms: v.ms, id: v.id, msg: v.message },
    { level: v.level, status: v.status, tags: [v.user, { level: 'error' }], src: v.address, message: `user=${v.user} ${v.message}` },
    { timestamp: v.iso, severity: v.level, user: v.user || null, price: v.price, log: `${v.bsd} oak sshd[7]: ${v.login}` },
  ]), null, form([0, 0, 0, 1]))],
  ['logfmt', (v, form) => form([
    `${v.iso} level=${v.level} user=${pair(v.user)} msg=${pair(v.message)} path=${v.path} status=${v.status} ms=${v.ms} id=${v.id}`,
    `ts=${v.iso} caller=main.go:${v.ms} level=${v.level} path=${v.path} user=${pair(v.user)} src=${v.address} user=second`,
    `time="${v.iso}" level=${v.level} msg=${JSON.stringify(v.message)} user=${pair(v.user)} logger=db price=${v.price}`,
    `${v.spaced} user=${pair(v.user)} req.status=${v.status} @level=${v.level} status=${v.status}`,
    `type=${v.user} msg=audit(1.2:3) level=${v.level} user=${pair(v.user)}`,
  ])],
  ['access_combined', (v, form) => `${v.address} - ${v.user || '-'} [${v.access}] "${form([`GET ${v.path} HTTP/1.1`, `POST ${v.path}`, '-', ''])}" ${v.status} ${form([v.ms, '-'])}${
    form(['', ` "${v.path}" "curl/8.5"`, ` "-" "${v.message}" "${v.address}"`, ` "" "x" ${v.price} user=${v.user} level=${v.level}`])}`],
  ['syslog', (v, form) => `${form([v.bsd, v.bsd, v.iso, `<13>${v.bsd}`])} ${form(['oak', 'web-1.example', 'INFO'])} ${
    form([`sshd[${v.ms}]: ${v.login}`, `sshd[${v.ms}]: ${v.login}`, `app[${v.ms}]: ${v.message}`, `kernel: ${v.message}`, `cron: level=${v.level} user=${v.user}`, `su(pam_unix)[1]: authentication failure; rhost=${v.address}`])}`],
  ['text', (v, form) => form([
    `${v.spaced} ${v.level.toUpperCase()} [pool-${v.ms}] com.shop.Cart - ${v.message} user=${v.user}`,
    `${v.iso} - ${v.level.toUpperCase()}  [main:Peer@12] - ${v.message}`,
    `${v.iso} ${v.ms} ${v.level.toUpperCase()} dfs.Node$Reader: ${v.message} from ${v.address}`,
    `[${v.spaced}] [${v.level}] "GET ${v.path} HTTP/1.1" ${v.status} ${v.message}`,
    `${v.iso} ${form([v.login, v.message, `stdout F ${v.message}`, `oak sshd[1]: ${v.login}`])}`,
    `${v.level.toUpperCase()} ${v.spaced} ${v.message}`,
  ])],
  ...[TABLE, LOG_TABLE].map((table) => ['csv', (v, form) =>
    [v.spaced, v.user, `${v.status}`, v.level, v.message].slice(0, form([5, 5, 5, 2])).map((value) => cell(value, form([0, 0, 1]))).join(table.delimiter), table]),
];

/** The fields that these events may have. */
// biome-ignore format: a table
export const FIELD_NAMES = [
  'user', 'level', '_level', 'status', 'req.status', 'req_status', 'req.path', 'path', 'ms', 'id', 'msg', 'message', 'time', 'price', 'src', 'action', 'rhost',
  'process', 'pid', 'thread', 'logger', 'clientip', 'bytes', 'method', 'uri_path', 'uri_query', 'referer', 'useragent', 'cookie', 'req_time', 'q', 'note',
  'tags{}', 'host', 'extracted_host', 'absent',
];

/** About `share` of the events are mutated. Each has its `text` in bytes, `time`, `zone` and `stream`. */
export function mutatedEvents(seed, count, share = 0.4) {
  const { random, below, pick } = seeded(seed);
  const kinds = Array.from({ length: 1 + below(3) }, (_, i) => {
    const [sourcetype, line, table] = pick(KINDS);
    const stream = {
      sourceId: `s${i}`,
      source: `s${i}.log`,
      sourcetype: below(6) ? sourcetype : pick(['app', 'json', 'syslog']),
      table,
    };
    const fields = below(8)
      ? undefined
      : [
          pick([
            ['level', 'error'],
            ['user', 'indexed'],
            ['severity', 'warn'],
          ]),
        ];
    return {
      line,
      streams: [
        { ...stream, host: 'web1' },
        { ...stream, host: 'web2', fields },
      ],
      style: below(12),
    };
  });
  let time = (pick([1.0e9, 1.7e9, 1.77e9, 4.0e9]) + below(4e7)) * 1e6;
  return Array.from({ length: count }, () => {
    const { line, streams, style } = pick(kinds);
    time += pick([0, 1, 1e3, 1e6, 1e6, 2e11, -1e6]) * below(9);
    const zone = pick([0, 0, 0, 330, -480]);
    const times = timesOf(time, zone, String(1000 + below(1000)).slice(1, 2 + below(3)));
    const [user, address] = [
      pick(USERS),
      `10.${below(3)}.${pick(['0', '255', '07'.slice(below(30) && 1)])}.${below(9)}`,
    ];
    const values = {
      ...times,
      iso: times.iso[style % 4],
      spaced: times.spaced[style % 3],
      user,
      address,
      level: pick(LEVELS),
      message: pick(MESSAGES),
      path: pick(PATHS),
      status: pick([200, 200, 404, 503]),
      ms: below(pick([5, 3000])),
      price: ((below(900) - 100) / 100).toFixed(2),
      id: `${(2 ** 32 + below(2 ** 32)).toString(16).slice(1)}-${(2 ** 16 + below(2 ** 16)).toString(16).slice(1)}`,
      login: `${pick(['Failed password for', 'Accepted publickey for', 'Invalid user'])} ${user} from ${address} port ${below(60_000)} ssh2`,
    };
    let text = Buffer.from(line(values, (forms) => (below(3) ? forms[style % forms.length] : pick(forms))));
    for (let edits = random() < share ? 1 + below(3) : 0; edits > 0; edits--) {
      const at = below(text.length + 1);
      const inserted = below(20) ? Buffer.from(below(5) ? pick(SIGNS) : '') : Buffer.of(below(256));
      text = Buffer.concat([text.subarray(0, at), inserted, text.subarray(at + pick([0, 0, 0, 1, 1, 4, 300]))]);
    }
    return { text, time, zone, stream: pick(streams) };
  });
}
