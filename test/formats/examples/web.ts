/** Lines of web servers, proxies and load balancers, each with some of its fields. */

const none = undefined;
const TIME = '[14/Mar/2026:09:00:01 +0000]';
const GET = `${TIME} "GET /a/b?q=1 HTTP/1.1" 200 12`;
const COMBINED = `192.0.2.1 - - ${GET} "-" "probe/2"`;
const HAPROXY = '192.0.2.1:5018 [14/Mar/2026:09:00:01.331]';
const HTTP = `${HAPROXY} www~ shop/web1 0/0/1/4/5 200 1680 - - ---- 6/6/0/0/0 0/0`;
const OWNER = '0a1b'.repeat(16);
const NGINX = '2026/03/14 09:00:01 [error] 88#89: *12';
const APACHE = '[Sat Mar 14 09:00:01.100200 2026]';

// biome-ignore format: a table
export default [
  // Access logs.
  [COMBINED, { clientip: '192.0.2.1', user: '-', uri_path: '/a/b', q: '1', vhost: none, x_forwarded_for: none, response_time: none, _level: none }],
  [`shop.example:443 2001:db8::1 - ann ${GET}`, { vhost: 'shop.example', clientip: '2001:db8::1', user: 'ann' }],
  [`10.0.0.1 192.0.2.1 - - ${GET}`, { vhost: none, clientip: '192.0.2.1' }],
  [`shop.example - - - ${GET}`, { vhost: 'shop.example', clientip: '-' }],
  [`192.0.2.1 - Ann Marie Lee ${GET}`, { clientip: '192.0.2.1', ident: '-', user: 'Ann Marie Lee', status: '200' }],
  [`shop.example ::1 - Ann Lee ${GET}`, { clientip: '::1', user: 'Ann Lee' }],
  [`192.0.2.1 -  -  ${GET} `, { clientip: '192.0.2.1', user: '-', bytes: '12' }],
  [`192.0.2.1 - ${GET}`, { clientip: '192.0.2.1', status: '200' }],
  [`192.0.2.1, 10.0.0.2 10.0.0.1 - - ${GET}`, { clientip: '192.0.2.1', x_forwarded_for: ['192.0.2.1', '10.0.0.2'] }],
  [`192.0.2.1,10.0.0.2 - - ${GET}`, { clientip: '192.0.2.1' }],
  [`192.0.2.1 - - ${TIME} 502 "GET /a HTTP/1.1" 12 "-" "probe/2"`, { status: '502', bytes: '12', useragent: 'probe/2' }],
  [`192.0.2.1 - - ${TIME} "shop.example" "GET /a HTTP/1.1" 404 12`, { vhost: 'shop.example', status: '404', uri: '/a' }],
  [`${COMBINED} "198.51.100.7, 10.0.0.2"`, { clientip: '192.0.2.1', x_forwarded_for: ['198.51.100.7', '10.0.0.2'], cookie: '198.51.100.7, 10.0.0.2' }],
  [`${COMBINED} "sid=4"`, { x_forwarded_for: none, cookie: 'sid=4' }],
  [`${COMBINED} "-" 0.250 0.249`, { response_time: '250', request_time: '0.250', other: '0.250 0.249' }],
  [`${COMBINED} 2500`, { response_time: none, other: '2500' }],
  [`${COMBINED} 1.234 ms`, { response_time: '1.234', request_time: none }],
  [`${COMBINED} "-" "x rt=9.000" uct="0.001" rt=1.001 urt="1.000"`, { response_time: '1001', rt: '1.001' }],
  [`${COMBINED} rt=1.001 response_time=7`, { response_time: '7' }],
  [`192.0.2.1 - - ${TIME} "GET /?response_time=9&vhost=a&level=error HTTP/1.1" 200 1 "-" "a rt=9.000"`, { response_time: none, vhost: none, _level: none }],
  [`${COMBINED} 410 0.031 [shop-cart-80] [] 10.1.0.4:8080, 10.1.0.5:8080 0, 12 0.001, 0.030 502, 200 4f1c`, { response_time: '31', proxy_upstream_name: 'shop-cart-80', upstream_status: ['502', '200'], req_id: '4f1c', status: '200' }],
  [`192.0.2.1 - [192.0.2.1] - ann ${GET} "-" "probe/2" 410 0.000 [-] - - - -`, { clientip: '192.0.2.1', user: 'ann', upstream_addr: '-', response_time: '0' }],
  [`${COMBINED} 77 "cart@docker" "http://10.1.0.4:80" 31ms`, { RouterName: 'cart@docker', ServiceURL: 'http://10.1.0.4:80', response_time: '31' }],
  [`192.0.2.1 - - ${TIME} "GET / HTTP/2.0" - - "-" "-" 78 - - 0ms`, { status: '-', RequestCount: '78', response_time: '0' }],
  [`192.0.2.1 - - ${GET} "" "" 5018 331 "www~" "shop" "web1" 0 0 1 4 5 ---- 6 6 0 0 0 0 0 "" ""`, { frontend_name: 'www', server_name: 'web1', response_time: '5' }],
  [`192.0.2.1 - - ${TIME} "CONNECT shop.example:443 HTTP/1.1" 0 0 NONE_NONE:HIER_NONE`, { status: '0', result_code: 'NONE_NONE' }],
  [`${TIME} 192.0.2.1 TLSv1.3 TLS_AES_256_GCM_SHA384 "GET /a HTTP/1.1" 512`, { clientip: '192.0.2.1', bytes: '512', status: none }],

  // HAProxy.
  [`${HTTP} "GET /a?status=500 HTTP/1.1"`, { clientip: '192.0.2.1', client_port: '5018', frontend_name: 'www', backend_name: 'shop', server_name: 'web1', status: '200', bytes: '1680', Tr: '4', response_time: '5', uri_path: '/a', _level: none }],
  [`Mar 14 09:00:01 lb1 haproxy[7]: ${HTTP} {shop.example|a "b" status=500 level=error} {} "GET https://shop.example/a\\ HTTP/2.0"`, { process: 'haproxy', status: '200', captured_request_headers: 'shop.example|a "b" status=500 level=error', uri_path: '/a\\', level: none, _level: none }],
  [`${HTTP} "GET /a HTTP/1.1" 0/0000000000000000/0/0/1 shop.example/TLSv1.3/TLS_AES_256_GCM_SHA384`, { ssl_fc_sni: 'shop.example', ssl_version: 'TLSv1.3' }],
  [`${HTTP} TLSv1.3/AES "POST /cut/sho`, { method: 'POST', uri: '/cut/sho', version: none }],
  [`${HTTP} {probe method=PUT`, { status: '200', method: none }],
  ['2001:db8::1:5018 [14/Mar/2026:09:00:01.331] www shop/web1 9/0/7/14/+30 200 +243 - - ---- 3/3/3/1/+1 0/0 "GET / HTTP/1.0"', { clientip: '2001:db8::1', bytes: '243', retries: '1', response_time: '30' }],
  ['::ffff:192.0.2.1:5018 [14/Mar/2026:09:00:01.331] www www/<NOSRV> -1/-1/-1/-1/8490 -1 0 - - CR-- 2/2/2/0/0 0/0 "<BADREQ>"', { clientip: '::ffff:192.0.2.1', status: '-1', http_request: '<BADREQ>', termination_state: 'CR--', uri: none }],
  [`${HAPROXY} pg pg/db1 1/0/5007 212 cD 1/1/1/1/0 0/0`, { Tt: '5007', response_time: '5007', bytes: '212', termination_state: 'cD', status: none }],
  [`${HAPROXY} www/1: SSL handshake failure (error:0A000102:SSL routines::unsupported protocol)`, { clientip: '192.0.2.1', frontend_name: 'www', bind_name: '1', _level: none }],
  ['Connect from 192.0.2.1:5018 to 10.0.0.1:80 (www/HTTP)', { clientip: '192.0.2.1', frontend_port: '80', mode: 'HTTP' }],

  // AWS.
  ['h2 2026-03-14T09:00:01.100000Z app/shop/0a1b 2001:db8::1:2817 10.0.0.7:80 0.001 0.012 0.000 200 200 134 866 "GET https://shop.example:443/a?status=500 HTTP/2.0" "a "b" c" ECDHE-RSA TLSv1.2 arn:aws:x "Root=1-0" "shop.example" "-" 0 2026-03-14T09:00:01.088000Z "waf,forward" "-" "-" "10.0.0.7:80" "200" "-" "-" TID_0a "-" "-"', { clientip: '2001:db8::1', target_port: '80', status: '200', response_time: '13', useragent: 'a "b" c', uri_path: '/a', trace_id: 'Root=1-0', conn_trace_id: 'TID_0a', _level: none }],
  ['http 2026-03-14T09:00:01.100000Z app/shop/0a1b 192.0.2.1:2817 - -1 -1 -1 503 - 34 366 "GET http://shop.example:80/ HTTP/1.1" "-" - - -', { status: '503', target_status_code: '-', response_time: none }],
  ['2026-03-14T09:00:01.100000Z shop-lb 192.0.2.1:2817 10.0.0.7:80 0.000073 0.001048 0.000057 404 404 0 29 "GET http://shop.example:80/a HTTP/1.1" "probe/2" - -', { elb: 'shop-lb', clientip: '192.0.2.1', backend_ip: '10.0.0.7', status: '404', response_time: '1.178', useragent: 'probe/2' }],
  ['2026-03-14T09:00:01.100000Z shop-lb 192.0.2.1:2817 10.0.0.7:22 0.001 0.000028 0.000041 - - 82 305 "- - - " "-" - -', { bytes: '305', status: '-', uri: none }],
  ['tls 2.0 2026-03-14T09:00:01 net/shop/0a1b g3d4 192.0.2.1:51341 10.0.0.7:443 5 2 98 246 - arn:aws:acm:x - ECDHE-RSA tlsv12 - shop.example h2 h2 "h2","http/1.1" 2026-03-14T09:00:00', { clientip: '192.0.2.1', destination_port: '443', response_time: '5', domain_name: 'shop.example' }],
  [`${OWNER} photos ${TIME} 192.0.2.1 arn:aws:iam::111122223333:user/ann 3E57 REST.GET.OBJECT a/b.jpg "GET /a/b.jpg HTTP/1.1" 403 AccessDenied 243 - 7 - "-" ""probe" 2" - s9lz= SigV4 ECDHE AuthHeader photos.example TLSv1.2 - -`, { bucket: 'photos', clientip: '192.0.2.1', user: 'arn:aws:iam::111122223333:user/ann', key: 'a/b.jpg', status: '403', error_code: 'AccessDenied', response_time: '7', useragent: '"probe" 2', tls_version: 'TLSv1.2' }],
  [`${OWNER} photos ${TIME} - AmazonS3 3E58 S3.EXPIRE.OBJECT a/b.jpg - - - - 512 - - - - -`, { operation: 'S3.EXPIRE.OBJECT', object_size: '512', method: none, response_time: none }],
  ['2 111122223333 eni-0a1b 192.0.2.1 10.0.0.7 49761 3389 6 20 4249 1773478801 1773478861 REJECT OK', { src: '192.0.2.1', dest_port: '3389', dstport: '3389', action: 'REJECT', bytes: '4249' }],
  ['2 111122223333 eni-0a1b - - - - - - - 1773478801 1773478861 - NODATA', { log_status: 'NODATA' }],

  // Envoy and Istio.
  ['[2026-03-14T09:00:01.100Z] "POST /pay?status=200 HTTP/2" 503 UF,URX 154 91 226 - "192.0.2.1,10.0.0.2" "probe/2" "cc21" "shop.example" "10.0.2.1:80"', { status: '503', response_flags: 'UF,URX', clientip: '192.0.2.1', bytes: '91', response_time: '226', authority: 'shop.example' }],
  ['[2026-03-14T09:00:01.100Z] "GET /a HTTP/1.1" 418 - via_upstream - "-" 0 135 4 3 "-" "a "b" c" "8496" "cart:8000" "10.1.0.4:80" outbound|8000||cart.shop 10.1.0.3:37652 10.0.45.184:8000 [2001:db8::1]:46520 - default', { response_code_details: 'via_upstream', clientip: '2001:db8::1', useragent: 'a "b" c', upstream_cluster: 'outbound|8000||cart.shop', route_name: 'default' }],
  ['[2026-03-14T09:00:01.100Z] "- - -" 0 UH "-" "-" 0 0 1 - "-" "-" "-" "-" "-" - - 10.0.0.7:5432 10.1.0.3:46520 -', { status: '0', method: none, clientip: '10.1.0.3' }],

  // Squid and Gin.
  ['1773478801.100    212 192.0.2.1 TCP_MISS/404 1352 GET http://shop.example/a?b ann HIER_DIRECT/198.51.100.7 text/html', { clientip: '192.0.2.1', result_code: 'TCP_MISS', status: '404', uri_domain: 'http://shop.example', user: 'ann', peer: '198.51.100.7', response_time: '212' }],
  ['1773478801.100      0 2001:db8::1 TCP_DENIED/407 3918 CONNECT shop.example:443 - HIER_NONE/- -', { method: 'CONNECT', url: 'shop.example:443' }],
  ['[GIN] 2026/03/14 - 09:00:01 | 500 |     512.25µs |       192.0.2.1 | POST     "/pay?status=200"', { status: '500', response_time: '0.51225', clientip: '192.0.2.1', uri_path: '/pay', _level: none }],
  ['[GIN] 2026/03/14 - 09:00:01 |\x1b[97;42m 200 \x1b[0m|          1m2s |             ::1 |\x1b[97;44m GET     \x1b[0m /a', { response_time: '62000', method: 'GET', uri: '/a' }],

  // Error logs.
  [`${NGINX} upstream timed out (110: Connection timed out), client: 192.0.2.1, server: _, request: "GET /a?level=info HTTP/1.1", upstream: "http://10.0.0.9:80/a", host: "shop.example", referrer: "https://a.example/"`, { _level: 'error', pid: '88', connection: '12', client: '192.0.2.1', clientip: '192.0.2.1', server: '_', uri_path: '/a', upstream: 'http://10.0.0.9:80/a', host: 'shop.example', referer: 'https://a.example/' }],
  [`${NGINX} refused, client: ::1, server: , request: "GET /", client: 198.51.100.6, server: x, host: "evil HTTP/1.1", host: "shop.example", referrer: "a", upstream: "evil"`, { client: '::1', server: none, host: 'shop.example', upstream: none }],
  [`${NGINX} open() "/srv/a", client: 198.51.100.6, server: x" failed (2: No such file or directory), client: 192.0.2.1, server: _, request: "GET /a%22 HTTP/1.1"`, { client: '192.0.2.1', uri: '/a%22' }],
  [`${NGINX} FastCGI sent in stderr: "a 5" disk, order=7\nin a.php" while reading, client: 192.0.2.1, server: _, request: "GET /cut`, { client: '192.0.2.1', uri: '/cut', order: '7' }],
  [`${NGINX} no live upstreams, udp client: 192.0.2.1, server: 0.0.0.0:53, upstream: "dns", bytes from/to client:0/0`, { client: '192.0.2.1', upstream: 'dns' }],
  ['2026/03/14 09:00:01 [emerg] 1#1: bind() to 0.0.0.0:80 failed', { _level: 'fatal', pid: '1', client: none }],
  [`${APACHE} [core:error] [pid 41:tid 1397] (13)Permission denied: [client 2001:db8::1:5018] AH00035: access to /a denied, referer: https://a.example/?client=b`, { _level: 'error', module: 'core', pid: '41', tid: '1397', errno: '13', clientip: '2001:db8::1', client_port: '5018', error_code: 'AH00035', referer: 'https://a.example/?client=b' }],
  [`${APACHE} [proxy:error] [pid 41] (111)Connection refused: AH00957: HTTP: attempt to connect to 10.0.0.9:80 (*) failed`, { error_code: 'AH00957', errno: '111', os_error: 'Connection refused', client: none }],
  [`${APACHE} [:warn] [pid 41] [client 192.0.2.1] File does not exist: /[client 198.51.100.6]`, { _level: 'warn', module: none, client: '192.0.2.1' }],
  [`${APACHE} [rewrite:trace3] [pid 41] mod_rewrite.c(483): [client 192.0.2.1:5018] applying pattern`, { _level: 'trace', client: '192.0.2.1' }],
  ['[Sat Mar 14 09:00:01 2026] [error] [client 2001:db8::1] (13)Permission denied: cannot read /a', { client: '2001:db8::1', client_port: none, errno: '13' }],
  ['[Sat Mar 14 09:00:01 2026] [notice] caught SIGTERM, shutting down', { _level: 'info', client: none }],
  ['Mar 14 09:00:01 oak httpd[40]: [ssl:warn] [pid 41] AH01909: certificate does not match', { _level: 'warn', module: 'ssl', error_code: 'AH01909' }],
  [`"192.0.2.1, 10.0.0.1" 10.0.0.2 - - ${GET}`, { clientip: '192.0.2.1', x_forwarded_for: ['192.0.2.1', '10.0.0.1'] }],
  [`10.0.0.2 (192.0.2.1, 10.0.0.1) - - ${GET}`, { clientip: '192.0.2.1' }],
  [`unknown, 192.0.2.1 - - ${GET}`, { clientip: '192.0.2.1' }],
  [`192.0.2.1 - - ${GET} - "probe/2" 10 "shop" "/" 5ms`, { useragent: 'probe/2', response_time: '5' }],
  ['ACCESS [2026-03-14T09:00:01.100Z] "GET /a HTTP/1.1" 501 - 0 0 180 179 "192.0.2.1"', { status: '501', clientip: '192.0.2.1', response_time: '180' }],
  ['[pid: 7|app: 0|req: 1/1] 192.0.2.1 (ann) {38 vars in 696 bytes} [Sat Mar 14 09:00:01 2026] POST /u?status=200 => generated 47 bytes in 129 msecs (HTTP/1.1 500) 2 headers', { clientip: '192.0.2.1', user: 'ann', uri_path: '/u', status: '500', response_time: '129' }],
  [`${NGINX} failed, client: 192.0.2.1, server: a, request: "GET /?status=500&user=root&item=7 HTTP/1.1"`, { status: none, user: none, item: '7' }],
  [`${NGINX} user "ann": password mismatch, client: 192.0.2.1, server: a`, { user: 'ann' }],
  [`${APACHE} [auth_basic:error] [pid 41] [client 192.0.2.1:5018] AH01617: user ann: authentication failure`, { user: 'ann' }],
  ['2026-03-14 09:00:01 AMS1-C2 512 192.0.2.1 GET d1.example /a.png 404 - Oak/1%20(x) v=2 - Error Qx1== shop.example https 90 0.250'.replaceAll(' ', '\t'), { clientip: '192.0.2.1', status: '404', sc_status: '404', uri_path: '/a.png', cs_User_Agent: 'Oak/1%20(x)', x_host_header: 'shop.example', response_time: '250' }],
];
