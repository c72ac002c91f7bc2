import { describe, expect, test } from 'vitest';
import { evalFunctions } from '../../../src/spl/eval/index.js';
import { runQuery } from '../../support/spl.js';
import { gives, holds, refuses, valueFrom } from './support.js';

describe('conditions', () => {
  gives`
    case(one=2, "a", one=1, "b", true(), "c") => "b"
    case(absent=1, "a") => null
    validate(one=1, "a", one=2, "b") => "b"
    coalesce(absent, empty, "x") => ""
    ifnull(absent, 0) => "0"
    nullif(one, 1) => null
    nullif(one, absent) => "1"
    if(one=1, "1", "2")+"3" => "13"
  `;
  refuses`
    case(one=1, "a", "b") => put true() before it
  `;
});

describe('matching', () => {
  holds`
    match("a|b", "^a\|b$") => true
    match("a", "^a\|b$") => false
    match(list, "^1") => true
    match(word, lower("B")) => true
    like("a\b", "a\\%") => true
    like("😀.", "_.") => true
    like("abab", "%ab") => true
    like("ab", "ab%b") => false
    like(empty, "") => true
    cidrmatch("10.0.0.0/8", "10.1.2.3") => true
    cidrmatch("10.0.0.1", "10.0.0.2") => false
    cidrmatch("2001:db8::/32", "2001:db8::1") => true
    searchmatch("word=AB* one<2") => true
    in(word, "x", word) => true
  `;
  refuses`
    if(cidrmatch("nope", word), 1, 0) => not a subnet
    if(searchmatch("a | head"), 1, 0) => without pipes
  `;
  test('a bad regex in a field gives null and a warning', async () => {
    const { rows, warnings } = await runQuery('| makeresults | eval p="(", x=replace("a", p, "b")');
    expect(rows[0].x).toBeUndefined();
    expect(warnings).toEqual([expect.stringContaining('never closed')]);
  });
});

describe('kinds of value', () => {
  gives`
    typeof(two).typeof("2").typeof(1=1).typeof(list).typeof(absent) => "NumberStringBoolMultivalueInvalid"
  `;
  holds`
    isnull(absent) AND isnotnull(empty) => true
    isnum(two) AND isint(two) AND isdouble(1.5) AND isstr(word) AND isbool(1=1) AND ismv(list) => true
    isnum(word) OR isint(1.5) OR isstr(absent) OR ismv(word) => false
    isarray("[1]") AND isobject("{}") => true
  `;
});

describe('text', () => {
  gives`
    len("é😀").len(123) => "23"
    upper(list) => ["B","A","10","9","A"]
    lower(absent) => null
    substr("😀abc", 2, 2) => "ab"
    substr(word, 0, 2).substr(word, -9).substr(word, 9) => "ababc"
    substr(word, 1, absent) => null
    trim("😀a😀", "😀").ltrim("  b ").rtrim("xcx", "x") => "ab xc"
    replace("ab", "(a)|(b)", "[\2$1\0]") => "[$1a][b$1b]"
    replace("a/b", "/", "\\\\") => "a\\b"
    replace("k=v", "k=\Kv", "x") => "k=x"
    replace("😀b", "", "-") => "-😀-b-"
    urldecode("a%20%C3%A9%zz") => "a é%zz"
    sha1(word) => "a9993e364706816aba3e25717850c26c9cd0d89d"
    substr(md5(word), 1, 8).substr(sha256(word), 1, 8).substr(sha512(word), 1, 8) => "90015098ba7816bfddaf35a1"
  `;
});

describe('conversion', () => {
  gives`
    tostring(one)+tostring(two) => "12"
    tostring(absent) => "Null"
    tostring(9, "binary") => "1001"
    tostring(18446744073709551615, "hex") => "0xFFFFFFFFFFFFFFFF"
    tostring(-12345.6789, "commas") => "-12,345.68"
    tostring(90061.25, "duration") => "1+01:01:01.25"
    tonumber("007") => "7"
    tonumber("0x1F", 16) => "31"
    tonumber("ffffffffffffffff", 16) => "18446744073709551615"
    tonumber("12", 2) => null
    tonumber(word) => null
    toint("3.9") => "3"
    tostring(tobool("FALSE")) => "False"
    ipmask("255.255.240.0", "10.20.30.40") => "10.20.16.0"
    printf("%5s|%-5s|%.2s|%c%c|%%", "a", "b", word, 65, word) => "    a|b    |ab|Aa|%"
    printf("%05d|%+d|%.3d|%'d|%*d", -42, 1.9, 7, 1234567, 3, 1) => "-0042|+1|007|1,234,567|  1"
    printf("%#x|%X|%#o", 255, 255, 8) => "0xff|FF|010"
    printf("%08.2f|%.2e|%g|%g|%g", 3.14159, 12345, 100, 0.00001, 1234567) => "00003.14|1.23e+04|100|1e-05|1.23457e+06"
    printf("%d", word) => null
  `;
  refuses`
    tostring(1, "octal") => no format "octal"
    printf("%999999999d", 1) => longer than
  `;
});

describe('time', () => {
  gives`
    strftime(1700000000.25, "%F %T.%3N") => "2023-11-14 22:13:20.250"
    strftime(1e15, "%F") => null
    strptime("2024-03-15T10:20:30.123+01:00", "%FT%T.%3N%:z") => "1710494430.123000"
    strptime("2024-03-15 and more", "%F") => "1710460800.000000"
    strptime("2024-02-30", "%F") => null
    strptime("10:00", "%H:%M")-relative_time(now(), "@d") => "36000"
    relative_time(1710498030, "-1mon@mon") => "1706745600.000000"
    relative_time(0, "1d") => "86400.000000"
    now()-_time => "0"
  `;
  refuses`
    relative_time(0, "soon") => not a relative time
    strptime("1", "%J") => unknown directive
  `;
  test("times are in the search's zone", async () => {
    expect(await valueFrom('strftime(0, "%H").strptime("1970-01-02", "%F")', { tz: 'Asia/Tokyo' })).toBe(
      '0954000.000000',
    );
  });
});

describe('multivalues', () => {
  gives`
    split("a,,b", ",") => ["a","","b"]
    split("a😀", "") => ["a","😀"]
    mvappend(absent, one, numbers) => ["1","1","2","3"]
    mvappend(absent) => null
    mvindex(list, 3, 99) => ["9","a"]
    mvindex(list, -2, -1) => ["9","a"]
    mvindex(list, -9) => null
    mvindex(numbers, 1)+1 => "3"
    mvjoin(mvreverse(mvsort(mvdedup(list))), "") => "ba910"
    mvjoin(absent, ",") => null
    mvfind(list, "^\d$") => "3"
    mvfilter(numbers>1) => ["2","3"]
    mvfilter(numbers>9) => null
    mvappend(mvmap(numbers, numbers*two), numbers) => ["2","4","6","1","2","3"]
    mvmap(numbers, if(numbers=2, null(), "x")) => ["x","x"]
    mvzip(numbers, list, ":") => ["1:b","2:a","3:10"]
    mvrange(0, 0.4, 0.1) => ["0","0.1","0.2","0.3"]
    mvrange(3, 1, -1) => ["3","2"]
    mvrange(1, 3, 0) => null
    mvrange(0, 172801, "1d") => ["0","86400","172800"]
  `;
  refuses`
    mvfilter(list=word) => exactly one field
    mvrange(0, 1e12) => more than 1,000,000 values
  `;
});

describe('JSON', () => {
  gives`
    json_object("2", two, "1", "1", "l", numbers, "n", absent, "t", 1=1) => "{\"2\":2,\"1\":\"1\",\"l\":[1,2,3],\"n\":null,\"t\":true}"
    json_array(json_object("__proto__", 1), "[]", json("[]")) => "[{\"__proto__\":1},\"[]\",[]]"
    json(" [ 12345678901234567890, \"a\\\"\" ] ") => "[12345678901234567890,\"a\\\"\"]"
    json("{a}") => null
    tostring(json_valid("[1]")).tostring(json_valid("[1")) => "TrueFalse"
    json_keys(json_object("b", 1, "", 2)) => "[\"b\",\"\"]"
    json_entries(json_object("a", 1)) => "[{\"key\":\"a\",\"value\":1}]"
    tostring(json_has_key_exact(json_object("a.b", 1), "a.b")) => "True"
    json_extract(json_object("a", list), "a{1}") => "a"
    json_extract(json_array(json_object("a", 1)), "{}.a") => "[1]"
    json_extract(json_object("a", 1, "b", word), "a", "b") => "[1,\"abc\"]"
    json_extract("{}", "a") => null
    json_extract_exact(json_object("a{0}", 1), "a{0}") => "1"
    json_set("{}", "a.b", 1, "c", word) => "{\"a\":{\"b\":1},\"c\":\"abc\"}"
    json_set("[1,2]", "{1}", 3) => "[1,3]"
    json_set_exact("{}", "a.b", 1) => "{\"a.b\":1}"
    json_append(json_object("a", numbers), "a", json_array(4)) => "{\"a\":[1,2,3,[4]]}"
    json_extend("[1]", "", json_array(2, 3)) => "[1,2,3]"
    json_delete(json_object("a", json_object("b", 1), "c", 2), "a.b", "c", "x.y") => "{\"a\":{}}"
    json_array_to_mv("[\"a\",[1]]") => ["a","[1]"]
    json_array_to_mv("[\"a\"]", true()) => "\"a\""
    mv_to_json_array(numbers).mv_to_json_array(numbers, true()) => "[\"1\",\"2\",\"3\"][1,2,3]"
    spath(json_object("a", numbers), "a{}") => ["1","2","3"]
  `;
});

describe('maths', () => {
  gives`
    round(-2.5) => "-3"
    round(1.005, 2) => "1.01"
    round(9.999, 2) => "10.00"
    round(-0.001, 2) => "0.00"
    round(555, -2) => "600"
    round(5, -2) => "0"
    round(1, 2)+1 => "2"
    round(word) => null
    floor(-1.5).ceil(1.2).abs(-3) => "-223"
    sqrt(-1) => null
    ln(0) => null
    log(1000).log(125, 5) => "33"
    pow(10, -5) => "0.00001"
    round(exp(1), 3) => "2.718"
    exact(3.14*2) => "6.28"
    sigfig(1.00*1111) => "1110"
    sigfig(1.25+2.1) => "3.4"
    sigfig(2.0/3) => "0.67"
    max(9, 10, absent).min(9, 10, word).max(10, word) => "109abc"
    sum(list, 0.5).avg(numbers, word) => "19.52"
    sum(word) => null
    cos(pi()).hypot(3, 4).atan2(0, 1) => "-150"
    bit_and(12, 10).bit_or(12, 10).bit_xor(12, 10) => "8146"
    bit_not(9, 15).bit_shift_left(1, 40).bit_shift_right(8, 2) => "610995116277762"
    bit_and(-1, 1) => null
  `;
});

test('every function takes any kind of value without crashing', async () => {
  const values = ['absent', 'empty', 'word', 'list', '(1=1)', '-1', '1e300', '0.5', 'json_array(1)'];
  for (const { name, syntax } of evalFunctions()) {
    const count = syntax.match(/[A-Z]+/g)?.length ?? 0;
    for (const [i] of values.entries()) {
      for (const stride of [0, 1]) {
        const list = Array.from({ length: count }, (_, j) => values[(i + j * stride) % values.length]);
        await valueFrom(`tostring(${name}(${list}))`).catch((error) =>
          expect(error.name, `${name}(${list})`).toBe('LogidxError'),
        );
      }
    }
  }
}, 60_000);
