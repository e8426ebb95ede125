import type { Protocol } from './actions.ts';
import type { Snapshot } from './snapshot.ts';

const UNZONED_TIMES = 'timestampNtz';
const READER_FEATURES = [UNZONED_TIMES, 'vacuumProtocolCheck'];
/** Writer version 2 has these. They bind only once the table's metaData turns them on. */
const BASIC_WRITER_FEATURES = ['appendOnly', 'invariants'];

/** From these versions on, a protocol lists its features by name. */
const NAMING_READER = 3;
const NAMING_WRITER = 7;
const BASIC: Protocol = { minReaderVersion: 1, minWriterVersion: 2 };

/** What a reader of this table must know, and Unionyard does not. */
export function unreadableFeatures({ protocol, metaData }: Snapshot): string[] {
  const { minReaderVersion, readerFeatures = [] } = protocol;
  if (minReaderVersion > NAMING_READER) return [`reader version ${minReaderVersion}`];
  if (metaData.format.provider !== 'parquet') return [`files of the format ${metaData.format.provider}`];
  const mapsColumns = minReaderVersion > 1 && (metaData.configuration['delta.columnMapping.mode'] ?? 'none') !== 'none';
  const others = readerFeatures.filter((feature) => feature !== 'columnMapping' && !READER_FEATURES.includes(feature));
  return mapsColumns ? ['columnMapping', ...others] : others;
}

/** The same for a writer. */
export function unwritableFeatures({ minWriterVersion, writerFeatures = [] }: Protocol): string[] {
  if (minWriterVersion > BASIC.minWriterVersion && minWriterVersion !== NAMING_WRITER)
    return [`writer version ${minWriterVersion}`];
  return writerFeatures.filter((feature) => ![...READER_FEATURES, ...BASIC_WRITER_FEATURES].includes(feature));
}

/** The protocol that a commit must state, if any. A table never goes back to a lower one. */
export function protocolFor(snapshot: Snapshot, hasUnzonedTimes: boolean): Protocol | undefined {
  if (!hasUnzonedTimes) return snapshot.exists ? undefined : BASIC;
  const { readerFeatures = [], writerFeatures = [] } = snapshot.exists ? snapshot.protocol : BASIC;
  if (readerFeatures.includes(UNZONED_TIMES)) return undefined;
  return {
    minReaderVersion: NAMING_READER,
    minWriterVersion: NAMING_WRITER,
    readerFeatures: [...readerFeatures, UNZONED_TIMES],
    writerFeatures: [...writerFeatures, UNZONED_TIMES],
  };
}
