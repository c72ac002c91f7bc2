/** The progress line of `logidx ingest`. */

import { Box, Static, Text } from 'ink';
import type { ReactElement } from 'react';
import { formatBytes, formatDuration, plural } from '../../base/text.js';
import type { IngestProgress } from '../../ingest/options.js';

const BAR_CELLS = 16;

interface Props {
  readonly progress: IngestProgress;
  readonly milliseconds: number;
  /** Lines that stay above the progress. */
  readonly messages: string[];
}

export function Progress({ progress, milliseconds, messages }: Props): ReactElement {
  return (
    <Box flexDirection="column">
      <Static items={messages}>{(line, place) => <Text key={place}>{line}</Text>}</Static>
      <Text wrap="truncate">
        {progress.isWaiting ? (
          `${plural(progress.events, 'new event')}. Waiting for more; Ctrl-C stops.`
        ) : (
          <Reading progress={progress} milliseconds={milliseconds} />
        )}
      </Text>
    </Box>
  );
}

function Reading({ progress: { bytesDone, bytesTotal, events }, milliseconds }: Omit<Props, 'messages'>): ReactElement {
  const rate = `${formatBytes((bytesDone / milliseconds) * 1000)}/s`;
  if (bytesTotal === 0) return <Text>{[formatBytes(bytesDone), rate, plural(events, 'event')].join('  ')}</Text>;
  const share = Math.min(bytesDone / bytesTotal, 1);
  const filled = Math.round(share * BAR_CELLS);
  const left =
    share > 0 ? `${formatDuration(Math.ceil((milliseconds / share - milliseconds) / 1000) * 1000)} left` : '';
  return (
    <Text>
      <Text color="green">{'█'.repeat(filled)}</Text>
      <Text dimColor>{'░'.repeat(BAR_CELLS - filled)}</Text>{' '}
      {[`${formatBytes(bytesDone)} of ${formatBytes(bytesTotal)}`, rate, left, plural(events, 'event')].join('  ')}
    </Text>
  );
}
