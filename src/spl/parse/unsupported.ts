/** Splunk commands and functions that logidx lacks. Using one gets advice on what to do, not a spelling hint. */

export type Unsupported = readonly (readonly [names: string, advice: string])[];

export const UNSUPPORTED_COMMANDS: Unsupported = [
  ['geostats geom geomfilter', 'There are no maps. Use iplocation, and then stats BY Country or City.'],
  ['rest audit history typeahead eventcount', "It reads Splunk's own state. dbinspect and metadata describe a store."],
  ['mstats mcatalog mpreview msearch mcollect meventcollect', 'There are no metrics indexes. Use stats over events.'],
  ['datamodel datamodelsimple pivot', 'There are no data models. Search the events by their tags.'],
  ['from', 'Use inputlookup or savedsearch, or search the events.'],
  ['tscollect sistats sichart sitimechart sitop sirare overlap', 'Keep a summary with stats and collect.'],
  ['loadjob inputcsv outputcsv outputtext', 'Keep results with outputlookup, and read them with inputlookup.'],
  ['set selfjoin diff', 'Use join, or stats with BY.'],
  ['uniq', 'Use dedup consecutive=true.'],
  ['erex kvform xpath xmlunescape', 'Extract the fields with rex or spath.'],
  ['script run sendemail sendalert', 'A search runs no programs. Pipe its output to one.'],
  ['delete', 'A search never changes events: "logidx delete QUERY" does.'],
  ['typer tags', 'Leave it out: eventtype and tag are fields of each event, once a search names them.'],
  ['findtypes typelearner searchtxn', 'Define event types in logidx.toml. patterns shows the kinds of event.'],
  ['localop noop redistribute highlight iconify reltime abstract', 'Leave it out.'],
  [
    'anomalies anomalousvalue anomalydetection outlier cluster kmeans predict x11 associate correlate arules ' +
      'analyzefields cofilter contingency fit apply',
    'stats, eventstats and rare cover the simpler cases.',
  ],
  [
    'concurrency bucketdir gauge localize metasearch require scrub setfields rtorder folderize',
    'Most of what it does can be written with eval, stats or streamstats.',
  ],
];

export const UNSUPPORTED_FUNCTIONS: Unsupported = [
  ['lookup', 'Use the lookup command.'],
  ['toarray toobject', 'Use json(), json_array() or json_object().'],
  ['tomv', 'Use split() or json_array_to_mv().'],
  ['commands', 'Use split() on the pipes.'],
];

/** Returns what to use instead of an unsupported command or function, or undefined if the name is not listed. */
export function adviceFor(name: string, unsupported = UNSUPPORTED_COMMANDS): string | undefined {
  return unsupported.find(([names]) => names.split(' ').includes(name.toLowerCase()))?.[1];
}
