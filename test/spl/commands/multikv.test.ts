import { expect, test } from 'vitest';
import { quote } from '../../../src/match/cursor.js';
import { runQuery } from '../../support/spl.js';
import { gives, refuses } from './table.js';

const OUTPUTS = {
  ps: `
USER         PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND
root           1  0.0  0.1 167744 11520 ?        Ss   Mar02   0:09 /sbin/init splash
app        48211 93.5 21.0 18342912 3412000 pts/0 Sl+ 09:14 512:03 java -jar shop.jar --port 80
app        48300  0.0  0.0   8100   900 pts/0    S    09:15   0:00  \\_ sleep 5`,
  df: `
Filesystem      Size  Used Avail Use% Mounted on
/dev/sda1        40G   31G  7.2G  82% /
tmpfs           3.9G     0  3.9G   0% /dev/shm
/dev/sdb1       916G  100G  770G  12% /mnt/old disk`,
  top: `
top - 09:20:01 up 12 days,  3:02,  2 users,  load average: 0.91, 0.62, 0.40
Tasks: 201 total,   2 running, 199 sleeping,   0 stopped,   0 zombie
%Cpu(s): 23.1 us,  1.0 sy,  0.0 ni, 75.9 id

    PID USER      PR  NI    VIRT    RES  %CPU     TIME+ COMMAND
  48211 app       20   0   17.5g   3.3g  93.5 512:03.11 java
      1 root      20   0  167744  11520   0.0   0:09.40 systemd

top - 09:20:04 up 12 days,  3:02,  2 users,  load average: 0.91, 0.62, 0.40
Tasks: 201 total,   2 running, 199 sleeping,   0 stopped,   0 zombie

    PID USER      PR  NI    VIRT    RES  %CPU     TIME+ COMMAND
  48211 app       20   0   17.5g   3.3g  88.0 512:06.02 java`,
  netstat: `
Active Internet connections (servers and established)
Proto Recv-Q Send-Q Local Address           Foreign Address         State       PID/Program name
tcp        0      0 0.0.0.0:22              0.0.0.0:*               LISTEN      812/sshd
tcp        0     36 192.0.2.4:22            198.51.100.7:50122      ESTABLISHED 990/sshd: ann [priv
udp6       0      0 :::123                  :::*                                640/chronyd
Active UNIX domain sockets (servers and established)
Proto RefCnt Flags       Type       State         I-Node   Path
unix  2      [ ACC ]     STREAM     LISTENING     20481    /run/app.sock
unix  3      [ ]         DGRAM                    20490`,
  docker: `
CONTAINER ID   IMAGE     CREATED       STATUS                   PORTS    NAMES
3f2a9c1b7d10   web       2 hours ago   Up 2 hours               80/tcp   shop
9b1e44aa0c52   job       3 days ago    Exited (0) 3 days ago             nightly`,
  free: `
               total        used        free
Mem:         8000000     5000000     3000000
Swap:              0           0           0`,
  vmstat: `
procs -----------memory---------- ---swap--
 r  b   swpd   free   buff  cache   si   so
 1  0      0 301244  88120 912340    0    0`,
  ss: `
State  Recv-Q Local Address:Port  Peer Address:Port Process
LISTEN 0            0.0.0.0:22         0.0.0.0:*`,
  ruled: 'Name    State\r\n------  -------\r\nspool   stopped\r\ndns     running\r\n',
  tabs: 'full name\tage\thost\nAnn Lee\t\tweb1\nBo\t7\tweb2',
  loose: 'a b c\n100 200 300\n1 2 3 4',
  plain: 'took 5 ms',
};

test.each([
  [
    'ps',
    '| table PID CPU VSZ TTY COMMAND',
    '1,0.0,167744,?,/sbin/init splash / 48211,93.5,18342912,pts/0,java -jar shop.jar --port 80 / 48300,0.0,8100,pts/0,\\_ sleep 5',
  ],
  ['ps', 'fields pid, %CPU filter java init | fields - _*', '1,0.0 / 48211,93.5'],
  ['ps', 'filter "sleep 5" rmorig=f | eval n=mvcount(split(_raw, "app")) | table PID n', '48300,2 / ,3'],
  ['ps', 'copyattrs=f | stats count count(_time)', '3,0'],
  ['df', '| table Filesystem Use_ Mounted_on', '/dev/sda1,82%,/ / tmpfs,0%,/dev/shm / /dev/sdb1,12%,/mnt/old disk'],
  ['top', '| table PID CPU TIME_', '48211,93.5,512:03.11 / 1,0.0,0:09.40 / 48211,88.0,512:06.02'],
  ['top', 'forceheader=4 | table PID', '48211 / 1 / 48211'],
  [
    'netstat',
    'filter tcp udp | table Send_Q Local_Address State PID_Program_name',
    '0,0.0.0.0:22,LISTEN,812/sshd / 36,192.0.2.4:22,ESTABLISHED,990/sshd: ann [priv / 0,:::123,,640/chronyd',
  ],
  ['netstat', 'filter unix | table Flags State I_Node Path', '[ ACC ],LISTENING,20481,/run/app.sock / [ ],,20490,'],
  ['netstat', '| stats count', '5'],
  ['netstat', 'multitable=f | stats count count(Flags)', '7,0'],
  [
    'docker',
    '| table CONTAINER_ID CREATED STATUS PORTS NAMES',
    '3f2a9c1b7d10,2 hours ago,Up 2 hours,80/tcp,shop / 9b1e44aa0c52,3 days ago,Exited (0) 3 days ago,,nightly',
  ],
  ['free', '| table Column_1 total free', 'Mem:,8000000,3000000 / Swap:,0,0'],
  ['vmstat', '| table r free so', '1,301244,0'],
  ['ss', '| table Local_Address_Port Peer_Address_Port', '0.0.0.0:22,0.0.0.0:*'],
  ['ruled', '| table Name State', 'spool,stopped / dns,running'],
  ['tabs', '| table full_name age extracted_host', 'Ann Lee,,web1 / Bo,7,web2'],
  ['loose', '| table a b c', '100,200,300 / 1,2,3 4'],
  ['loose', 'noheader=t | table Column_1 Column_3', 'a,c / 100,300 / 1,3 4'],
  ['plain', '| table _raw', 'took 5 ms'],
  ['plain', 'forceheader=9 filter x | stats count', '0'],
])('%s | multikv %s', async (name, commands, expected) => {
  const { rows, columns } = await runQuery(`| makeresults | eval _raw=${quote(OUTPUTS[name])} | multikv ${commands}`);
  expect(rows.map((row) => (columns ?? Object.keys(row)).map((column) => row[column])).join(' / ')).toBe(expected);
});

test('multikv refuses conf=', () => refuses('multikv conf=ps', /no conf here/));

test.each([
  ['b,a,id / x,1.50,007', 'tojson', '{"a":1.50,"b":"x","id":"007"}'],
  ['a,b,c / 1,2,3', 'tojson str(a) b', '{"a":"1","b":2}'],
  ['a,b,c,d / true,null,[1],x', 'tojson auto(*)', '{"a":true,"b":null,"c":[1],"d":"x"}'],
  ['a,b,c / 0,Yes,maybe', 'tojson bool(*)', '{"a":false,"b":true}'],
  ['a,b / 007,x', 'tojson a b c default_type=num fill_null=t', '{"a":7,"b":null,"c":null}'],
  ['a,b / {},{', 'tojson json()', '{"a":{}}'],
  ['a / 1 x 2', 'makemv a | tojson num(a)', '{"a":[1,2]}'],
  ['_time,a / 5,12345678901234567890', 'tojson include_internal=t', '{"_time":5,"a":12345678901234567890}'],
  ['a / 2', 'stats avg(a) | tojson avg(a) output_field=j | rename j AS _raw', '{"avg(a)":2}'],
])('%s | %s', (csv, commands, expected) => gives(csv, `${commands} | table _raw`, `_raw / ${expected}`));
