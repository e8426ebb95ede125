import type { Pinned, Store } from '../../../infra/store/store.ts';

// A piece knows only the byte that it starts at, so its first line is found by counting from the top of the file. Counts
// are remembered, or each of a file's pieces would read all the pieces before it again.

/** How many lines end before a byte. `afterReturn`: the byte before is a CR, so an LF here ends no further line. */
interface Checkpoint {
  byte: number;
  lineEnds: number;
  afterReturn: boolean;
}

const LF = 0x0a;
const CR = 0x0d;
const TOP: Checkpoint = { byte: 0, lineEnds: 0, afterReturn: false };
const CHECKPOINT_BYTES = 4 * 2 ** 20;
const MOST_FILES = 100;

const checkpointsByFile = new Map<string, Checkpoint[]>();

function checkpointsOf({ location, size, stamp }: Pinned): Checkpoint[] {
  // Without a stamp, a file cannot be told from another that takes its place.
  if (!stamp) return [];
  const key = JSON.stringify([location, size, stamp]);
  const checkpoints = checkpointsByFile.get(key) ?? [];
  if (checkpointsByFile.size >= MOST_FILES) checkpointsByFile.clear();
  checkpointsByFile.set(key, checkpoints);
  return checkpoints;
}

function advanced({ byte, lineEnds, afterReturn }: Checkpoint, chunk: Buffer): Checkpoint {
  let found = 0;
  for (let at = chunk.indexOf(CR); at >= 0; at = chunk.indexOf(CR, at + 1)) found++;
  for (let at = chunk.indexOf(LF); at >= 0; at = chunk.indexOf(LF, at + 1))
    found += Number(at === 0 ? !afterReturn : chunk[at - 1] !== CR);
  return { byte: byte + chunk.length, lineEnds: lineEnds + found, afterReturn: chunk.at(-1) === CR };
}

export async function lineEndsBefore(store: Store, file: Pinned, byte: number): Promise<number> {
  if (byte === 0) return 0;
  const checkpoints = checkpointsOf(file);
  let reached = checkpoints.findLast((checkpoint) => checkpoint.byte <= byte) ?? TOP;
  for await (const chunk of reached.byte < byte ? store.read(file, { start: reached.byte, end: byte }) : []) {
    reached = advanced(reached, chunk);
    const gained = reached.byte - (checkpoints.at(-1) ?? TOP).byte;
    if (gained >= CHECKPOINT_BYTES || (gained > 0 && reached.byte === byte)) checkpoints.push(reached);
  }
  return reached.lineEnds;
}
