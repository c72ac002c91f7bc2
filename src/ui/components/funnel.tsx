import { Box, Text } from 'ink';
import type { ReactElement } from 'react';
import { formatCount, plural } from '../../base/text.js';
import { condensed, type FunnelView, OUTCOMES } from '../../render/funnel.js';
import type { BucketOutcome } from '../../search/options.js';

const MAP_LINES = 3;
const GAP = 3;

/** The funnel that follows a search's results: the buckets in time order, and at which step each was skipped. */
export function Funnel({ view, width }: { readonly view: FunnelView; readonly width: number }): ReactElement {
  const mapWidth = Math.max(width - view.period.length - GAP, 10);
  return (
    <Box flexDirection="column" width={width}>
      <Box justifyContent="space-between" gap={GAP}>
        <Text bold wrap="truncate">
          {view.query}
        </Text>
        <Box flexShrink={0}>
          <Text>{view.found}</Text>
        </Box>
      </Box>
      <Box gap={GAP}>
        <BucketMap outcomes={condensed(view, mapWidth * MAP_LINES)} width={mapWidth} />
        <Text dimColor>{view.period}</Text>
      </Box>
      <Box columnGap={GAP - 1} flexWrap="wrap">
        <Text>{plural(view.buckets, 'bucket')}</Text>
        {view.counts.map(({ glyph, colour, count, label }) => (
          <Text key={label} dimColor={count === 0}>
            <Text color={colour}>{glyph}</Text> {formatCount(count)} {label}
          </Text>
        ))}
      </Box>
      <Text dimColor>{view.reading}</Text>
    </Box>
  );
}

function BucketMap({ outcomes, width }: { readonly outcomes: BucketOutcome[]; readonly width: number }): ReactElement {
  const cells = outcomes.map((outcome, place) => ({ ...OUTCOMES[outcome], place }));
  return (
    <Box width={Math.min(outcomes.length, width)} flexShrink={0}>
      <Text>
        {cells.map(({ glyph, colour, place }) => (
          <Text key={place} color={colour}>
            {glyph}
          </Text>
        ))}
      </Text>
    </Box>
  );
}
