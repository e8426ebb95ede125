import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { isRemote, nameOf } from '../../infra/store/location.ts';
import { groupBy } from '../../jobs/collections.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';
import { type ContentDigest, digestContent } from './content-digest.ts';
import { isAsRecorded, recordOf } from './input-records.ts';
import { contradict, hasOtherValues } from './path-facts.ts';

/** A file that was taken before, and the batch that holds its rows. */
export interface Held {
  batch: Batch;
  input: InputRecord;
}

/** What a file is to a dataset. `record` describes the file as it is now. */
export type Delivery = { file: ResolvedFile; record: InputRecord } & (
  | { kind: 'new' }
  /** `copy`: a compressed copy beside its original. `changed`: other content under a name that was taken before. */
  | { kind: 'same' | 'moved' | 'copy' | 'grown' | 'changed'; held: Held }
);

interface Arrival {
  file: ResolvedFile;
  record: InputRecord;
  content?: ContentDigest | undefined;
}

const uncompressed = (name: string) => name.replace(/\.(gz|zst)$/i, '');
const stemOf = (name: string) => uncompressed(nameOf(name));

/** A dataset that was loaded whole records no digests, and release 0.1.0 let an ETag stand in for one. */
const hasDigest = ({ digest, stamp }: InputRecord) => digest !== undefined && digest !== stamp;

const lengthOf = ({ length, size }: InputRecord) => length ?? size;

function hasSameContent(input: InputRecord, { file, content }: Arrival): boolean {
  if (!hasDigest(input)) return isAsRecorded(input, file);
  return content ? content.digest === input.digest : input.stamp === file.stamp;
}

const hasGrown = (input: InputRecord, { content }: Arrival) =>
  hasDigest(input) && content?.prefixes.get(lengthOf(input)) === input.digest;

/** The inputs that a dataset holds, by the path, name and size by which a file is recognised. Each matches one file only. */
class HeldInputs {
  readonly #byPath: Map<string, Held[]>;
  readonly #byStem: Map<string, Held[]>;
  readonly #bySize: Map<number, Held[]>;
  readonly #taken = new Set<Held>();

  constructor(batches: Batch[]) {
    const held = batches.flatMap((batch) =>
      batch.inputs.filter(({ size }) => size > 0).map((input) => ({ batch, input })),
    );
    this.#byPath = groupBy(held, ({ input }) => input.file);
    this.#byStem = groupBy(held, ({ input }) => stemOf(input.file));
    this.#bySize = groupBy(held, ({ input }) => input.size);
  }

  /** The last delivery under this name. */
  at(path: string): Held | undefined {
    const all = this.#byPath.get(path) ?? [];
    return all.findLast(({ input }) => !input.gone) ?? all.at(-1);
  }

  /** The same name, compressed or not. */
  beside(path: string): Held[] {
    const plain = uncompressed(path);
    return [plain, `${plain}.gz`, `${plain}.zst`].flatMap((name) => (name === path ? [] : (this.at(name) ?? [])));
  }

  /** What may have been moved here: a file of the same name or, on a disk, of the same size and modification time. */
  movableTo({ file, record }: Arrival): Held[] {
    // A table's log says what has become of its files.
    if (file.table) return [];
    const namesakes = this.#byStem.get(stemOf(record.file)) ?? [];
    const sameSize = isRemote(file.location) ? [] : (this.#bySize.get(file.size) ?? []);
    return [...namesakes, ...sameSize.filter(({ input }) => isAsRecorded(input, file))].filter(({ input }) => {
      const first = input.deliveredAs ?? input.file;
      return input.file !== record.file && !contradict(first, record.file) && !hasOtherValues(first, file);
    });
  }

  isFree = (held: Held): boolean => !this.#taken.has(held);

  take(held: Held): void {
    this.#taken.add(held);
  }
}

type Match = (arrival: Arrival, inputs: HeldInputs) => Held | undefined;

const inPlace =
  (test: typeof hasGrown): Match =>
  (arrival, inputs) => {
    const held = inputs.at(arrival.record.file);
    return held && inputs.isFree(held) && test(held.input, arrival) ? held : undefined;
  };

const elsewhere =
  (test: typeof hasGrown): Match =>
  (arrival, inputs) =>
    inputs.movableTo(arrival).findLast((held) => inputs.isFree(held) && test(held.input, arrival));

function isMoved(input: InputRecord, arrival: Arrival): boolean {
  if (hasDigest(input)) return hasSameContent(input, arrival);
  // Without a digest the name must vouch for it too, and a copy on S3 need not keep its ETag.
  const { file } = arrival;
  const isAlike = isRemote(file.location) ? input.size === file.size : isAsRecorded(input, file);
  return isAlike && nameOf(input.file) === nameOf(file.location);
}

/** In this order, each for all files: a file that has been moved away leaves its name to the next delivery. */
const MATCHES: [Exclude<Delivery['kind'], 'new'>, Match][] = [
  ['same', inPlace(hasSameContent)],
  ['grown', inPlace(hasGrown)],
  ['moved', elsewhere(isMoved)],
  ['copy', (arrival, inputs) => inputs.beside(arrival.record.file).find(({ input }) => hasSameContent(input, arrival))],
  ['grown', elsewhere(hasGrown)],
  ['changed', inPlace(() => true)],
  ['changed', ({ record }, inputs) => inputs.beside(record.file).find(inputs.isFree)],
];

/**
 * Tells what each file is to the batches that were made before. A file is read through for its digest unless it is as
 * recorded, or unless `digestNew` is false and it cannot be one of theirs.
 */
export async function recognise(
  files: ResolvedFile[],
  batches: Batch[],
  catalog: Catalog,
  digestNew = true,
): Promise<Delivery[]> {
  const inputs = new HeldInputs(batches);
  const present = new Set(files.map((file) => recordOf(catalog, file).file));
  const arrivals = await pLimit(8).map(files, async (file): Promise<Arrival> => {
    const record = recordOf(catalog, file);
    const own = inputs.at(record.file);
    const original = inputs
      .beside(record.file)
      .find(({ input }) => input.copy === file.stamp && present.has(input.file));
    const known = own && hasDigest(own.input) && own.input.stamp === file.stamp ? own : original;
    if (known) {
      const { digest = '', length } = known.input;
      const content = { digest, length: lengthOf(known.input), prefixes: new Map() };
      return { file, record: { ...record, digest, length }, content };
    }
    const relatives = [...(own ? [own] : []), ...inputs.movableTo({ file, record })];
    if (relatives.length === 0 && !digestNew) return { file, record };
    const lengths = relatives.map(({ input }) => lengthOf(input));
    const content = await digestContent(catalog.store, file, lengths);
    const length = content.length === file.size ? undefined : content.length;
    return { file, record: { ...record, digest: content.digest, length }, content };
  });

  const deliveries = new Map<Arrival, Delivery>();
  for (const [kind, match] of MATCHES) {
    for (const arrival of arrivals.filter((each) => !deliveries.has(each))) {
      const held = match(arrival, inputs);
      if (!held) continue;
      inputs.take(held);
      deliveries.set(arrival, { kind, held, file: arrival.file, record: arrival.record });
    }
  }
  return arrivals.map(
    (arrival) => deliveries.get(arrival) ?? { kind: 'new', file: arrival.file, record: arrival.record },
  );
}

/** The record of a file that carries on from an earlier one, and so keeps the path under which that was delivered. */
export function continued({ input }: Held, record: InputRecord): InputRecord {
  const first = input.deliveredAs ?? input.file;
  const deliveredAs = first === record.file ? undefined : first;
  return { ...record, commit: input.commit ?? record.commit, deliveredAs, counts: input.counts };
}

/** A delivery that carries on from, or takes the place of, a file that was taken before. */
export type Known = Extract<Delivery, { held: Held }>;

export const isKnown = (delivery: Delivery): delivery is Known => delivery.kind !== 'new' && delivery.kind !== 'copy';

/** Whether a version must record it: a later run could no longer find it out, or only by reading the file again. */
export function mustBeRecorded(delivery: Delivery): boolean {
  if (delivery.kind === 'copy') return delivery.held.input.copy !== delivery.file.stamp;
  return delivery.kind !== 'same' || delivery.held.input.digest !== delivery.record.digest;
}
