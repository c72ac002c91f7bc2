/** Reads a zone that a log states apart from its timestamp: after it in full, in a field, or in the name of its key. */

import { ZONE_HOURS } from '../../time/names.js';
import type { Timestamp } from '../../time/timestamp.js';
import { type Zone, zoneNamed } from '../../time/zone.js';
import type { Reading } from './anchor.js';

/** The names of the fields that hold the zone of a record's time. */
export const ZONE_KEY =
  '(?:event[._]?|log_?|d)?(?:tz|time[ _-]?zone)(?:[ _-]?(?:offset|name))?|(?:utc|gmt)[ _-]?off(?:set)?';
/** The zone in `Date (UTC+02:00)`, `Time [Europe/Berlin]`, `time_gmt`, `UtcTime`, `TimeUTC` or `time_pst`. */
export const ZONE_IN_NAME =
  /[([]([A-Z]{3,4}|[A-Z][a-z]+\/[\w/-]+|[+-]\d\d:?\d\d)[)\]]|((?:(?<![A-Z])(?:UTC|GMT|Utc|Gmt)|(?<![A-Za-z])(?:utc|gmt))(?: ?[+-]\d\d?(?::?\d\d)?)?)(?!(?!time|date)[a-z])|(?<=[_ ])(?:([PMCE][SD]T|[CE]ES?T|AE[SD]T|[JKB]ST|MSK|SGT|HKT)|([pmce][sd]t|[ce]es?t|ae[sd]t|[jkb]st|msk|sgt|hkt))$/;

const FULL_NAME = /^[ []([A-Z][a-z]+\/[A-Z][\w/-]+)/;
/** Windows writes a zone as `(UTC+01:00) Amsterdam`, but that offset ignores summer time, so it does not match. */
const VALUE = /^(?:(?:UTC|GMT) ?(?=[+-]))?[\w+-][\w:.+/\\-]*/i;
const MAX_ZONE_BYTES = 40;
const MAX_KNOWN_ZONES = 1000;
const WINTER_AND_SUMMER = [Date.UTC(2026, 0, 15) / 1000, Date.UTC(2026, 6, 15) / 1000];
const zones = new Map<string, Zone | undefined>();

/** PHP and Java can write a zone's full name after the time. */
export function zoneAfter({ bytes, at, limit }: Timestamp): Zone | undefined {
  // Nearly every line is ruled out by the word's end, which spares the making of a string.
  let slash = at + 2;
  while (slash < limit && bytes[slash] >= 0x61 && bytes[slash] <= 0x7a) slash++;
  if (bytes[slash] !== 0x2f) return undefined;
  const name = FULL_NAME.exec(bytes.toString('latin1', at, Math.min(at + MAX_ZONE_BYTES, limit)))?.[1];
  return name === undefined ? undefined : zoneCalled(name);
}

export function zoneInName(key: string, local?: Zone): Zone | undefined {
  const match = ZONE_IN_NAME.exec(key);
  return match ? zoneCalled(match.slice(1).find(Boolean) as string, local) : undefined;
}

/** Reads a field's value as a zone, for a `Locator`. */
export class ZoneReading implements Reading {
  zone: Zone | undefined = undefined;

  constructor(private readonly local?: Zone) {}

  read(_timestamp: Timestamp, bytes: Buffer, start: number, limit: number): boolean {
    const value = VALUE.exec(bytes.toString('latin1', start, Math.min(start + MAX_ZONE_BYTES, limit)))?.[0];
    this.zone = value === undefined ? undefined : zoneCalled(value, this.local);
    return this.zone !== undefined;
  }
}

/** An abbreviation with several meanings is the local zone if that has one of them, and otherwise the commonest. */
function zoneCalled(text: string, local?: Zone): Zone | undefined {
  const meanings = ZONE_HOURS.get(text.toUpperCase()) ?? [];
  const isLocal = (seconds: number): boolean => !local || meanings.includes((local.toWall(seconds) - seconds) / 3600);
  if (meanings.length > 1 && WINTER_AND_SUMMER.some(isLocal)) return local;
  if (!zones.has(text)) {
    if (zones.size >= MAX_KNOWN_ZONES) zones.clear();
    zones.set(text, parseZone(text.replace(/[ \\]/g, '')));
  }
  return zones.get(text);
}

function parseZone(text: string): Zone | undefined {
  const hours = ZONE_HOURS.get(text.toUpperCase());
  if (hours) return fixedZone(hours[0] * 60);
  if (/^(?!\+\d{3,4}$|-0\d{3}$|-1[0-2]00$)[+-]?\d+(?:\.\d+)?$/.test(text)) {
    // A plain number counts hours, minutes or seconds, whichever gives a zone that exists.
    const size = Math.abs(Number(text));
    return fixedZone(Number(text) * (size <= 14 ? 60 : size <= 840 ? 1 : 1 / 60));
  }
  try {
    return /^(?:utc|gmt)?[+-]\d|^[A-Z]\w+\/[A-Z]/i.test(text) ? zoneNamed(text) : undefined;
  } catch {
    return undefined;
  }
}

function fixedZone(minutes: number): Zone | undefined {
  const size = Math.round(Math.abs(minutes));
  if (size % 15 !== 0 || size > 14 * 60) return undefined;
  return zoneNamed(`${minutes < 0 ? '-' : '+'}${Math.floor(size / 60)}:${String(size % 60).padStart(2, '0')}`);
}
