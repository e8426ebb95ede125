import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { nameOf } from '../../../infra/store/location.ts';
import type { Store } from '../../../infra/store/store.ts';
import { unique } from '../../../jobs/collections.ts';
import type { Found } from '../resolved-file.ts';
import { ARCHIVE_ENDING } from './member.ts';

/** Where programs put a member that they unpack: beside its archive, or in a folder that is named for it. */
function placesOf({ location, member }: Found): string[] {
  if (!member) return [];
  const archive = member.archive.location;
  const path = location.slice(archive.length);
  return [archive.slice(0, -nameOf(archive).length - 1) + path, archive.replace(ARCHIVE_ENDING, '') + path];
}

async function checksumOf(store: Store, file: Found): Promise<number> {
  let checksum = 0;
  for await (const chunk of store.read(file)) checksum = crc32(chunk, checksum);
  return checksum;
}

/** The files that somebody has unpacked from an archive which is read too, and whose rows would so come twice. */
export async function unpackedCopies(store: Store, files: Found[]): Promise<Found[]> {
  const loose = new Map(files.filter((file) => !file.member).map((file) => [file.location, file]));
  const sound = files.filter((file) => file.member && !file.fault && file.size > 0);
  const pairs = sound.flatMap((original) =>
    placesOf(original).flatMap((place) => {
      const copy = loose.get(place);
      return copy?.size === original.size ? [{ original, copy }] : [];
    }),
  );
  const copies = await pLimit(8).map(pairs, async ({ original, copy }) =>
    (await checksumOf(store, copy)) === original.member?.crc32 ? [copy] : [],
  );
  return unique(copies.flat());
}
