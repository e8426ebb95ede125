import type { Store } from '../../../infra/store/store.ts';
import { groupBy, sum } from '../../../jobs/collections.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { type FileNotice, fileFaultIn } from '../../../jobs/file-findings.ts';
import { expandsTooFar, mostExpanded } from '../compression.ts';
import type { Found } from '../resolved-file.ts';
import { openZip, rangedFile, type ZipMember } from '../zip.ts';
import { METHODS } from '../zip-unpack.ts';
import { isArchiveName } from './member.ts';

const OTHER_METHODS: Record<number, string> = { 12: 'bzip2', 14: 'LZMA', 93: 'zstd', 95: 'xz', 98: 'PPMd' };
/** Deflate makes 2 to 7 bytes of nothing. */
const MOST_PACKED_FOR_NOTHING = 16;

/** Windows may write backslashes. A name that starts at the root or leads upwards is taken to lie within, as by unzip. */
const pathOf = ({ name }: ZipMember): string =>
  name
    .split(/[/\\]/)
    .filter((segment) => !['', '.', '..'].includes(segment))
    .join('/');

/** Some programs on Windows end a folder's name with a backslash, and mark it in no other way. */
const isFolder = ({ name }: ZipMember) => name.endsWith('\\');

function faultOf(member: ZipMember, namesakes: number): FileNotice | undefined {
  const { name, method, size, packedSize, crc32 } = member;
  if (namesakes > 1)
    return diagnostic(
      'repeated_member',
      `is the name of ${namesakes} members of its archive, and nothing says which of them counts. Make the archive anew, with one file of each name.`,
    );
  if (member.isEncrypted)
    return diagnostic('encrypted_member', 'is protected by a password. Unpack the archive, or make it without one.');
  if (member.isLink)
    return diagnostic('linked_member', 'is a link, and not a file. Put the file itself into the archive.');
  if (isArchiveName(name))
    return diagnostic('nested_archive', 'is an archive within an archive, which is not read. Unpack the outer one.');
  if (!Object.values(METHODS).includes(method))
    return diagnostic(
      'unknown_zip_method',
      `is compressed with ${OTHER_METHODS[method] ?? `method ${method}`}, which is not read. Unpack the archive, or make it with Deflate, the usual method.`,
    );
  // An empty file is never read, so nothing else would check it.
  if (size === 0 && (crc32 !== 0 || packedSize > MOST_PACKED_FOR_NOTHING))
    return diagnostic('damaged_zip', 'is damaged: its archive calls it empty, and it is not. Copy or write it again.');
  return undefined;
}

/** An archive's members, or what is wrong with it as a whole. */
export async function listMembers(store: Store, found: Found): Promise<{ members: Found[] } | { fault: FileNotice }> {
  const { location, size, stamp, modifiedAt } = found;
  const archive = { location, size, stamp };
  let all: ZipMember[];
  try {
    all = await openZip(rangedFile(store, { ...archive, label: location }));
    // Each member may stay within the limit, while many of them, perhaps sharing their bytes, do not.
    if (sum(all, (member) => member.size) > mostExpanded(size)) throw expandsTooFar(location);
  } catch (error) {
    const fault = fileFaultIn(error);
    if (!fault) throw error;
    return { fault: diagnostic(fault.code, fault.message.slice(location.length + 1)) };
  }

  const files = all.filter((member) => !isFolder(member));
  const members = [...groupBy(files, pathOf)].map(([path, namesakes]): Found => {
    const [member] = namesakes;
    const { offset, method, packedSize, crc32 } = member;
    const fault = faultOf(member, namesakes.length);
    return {
      location: `${location}/${path}`,
      // One that cannot be read must not pass for an empty file.
      size: fault ? Math.max(1, member.size) : member.size,
      // With the archive's stamp, a member that was damaged on its way is looked at again when the archive is sent again.
      stamp: `${offset}@${stamp}`,
      modifiedAt,
      member: { archive, offset, method, packedSize, size: member.size, crc32 },
      fault,
    };
  });
  return { members };
}
