import pLimit from 'p-limit';
import { isRemote, relativeTo } from '../../../infra/store/location.ts';
import type { Store } from '../../../infra/store/store.ts';
import { byText, groupBy } from '../../../jobs/collections.ts';
import { diagnostic } from '../../../jobs/diagnostics.ts';
import { UnionyardError } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { listed, withCommas } from '../../../jobs/wording.ts';
import { globFor, matcherOf, passedOver, type Role, refuseForeign, roleOf } from '../file-roles.ts';
import type { Finding } from '../find-files.ts';
import { isLitterFolder } from '../litter.ts';
import type { Found } from '../resolved-file.ts';
import { tableAmong } from '../table-folders.ts';
import { listMembers } from './list-members.ts';
import { isArchiveName } from './member.ts';
import { unpackedCopies } from './unpacked-copies.ts';

interface Search {
  store: Store;
  /** The files that the store has for a path. */
  find(path: string): Promise<Finding>;
  /** Sees each file before it is read. */
  guard(location: string): Promise<void>;
  labelOf(location: string): string;
}

type Members = Pick<Finding, 'files' | 'notices'>;

/** An archive without any bytes is still on its way, like any other such file. */
const isArchive = (file: Found) => isArchiveName(file.location) && file.size > 0;

/** The files of a path, with each archive's members in its place. The path may go on into one: `drop/*.zip/sales.csv`. */
export async function findWithMembers(path: string, search: Search): Promise<Finding> {
  const direct = await search.find(path);
  const segments = path.split('/');
  // A bucket may be called anything.
  const firstName = isRemote(path) ? 3 : 1;
  const at = segments.findIndex((segment, index) => index >= firstName && isArchiveName(segment));
  const pattern = at < 0 ? [] : segments.slice(at + 1);
  // So may a folder.
  if (direct.files.length > 0 || pattern.length === 0) return opened(direct, [], search);
  const outer = await search.find(segments.slice(0, at + 1).join('/'));
  return opened({ ...outer, files: outer.files.filter(isArchive) }, pattern, search);
}

async function opened(finding: Finding, pattern: string[], search: Search): Promise<Finding> {
  if (!finding.files.some(isArchive)) return finding;
  // The files beside the archives may be read too, in search of copies.
  await pLimit(32).map(finding.files, (file) => search.guard(file.location));
  let total = 0;
  const each = await pLimit(8).map(finding.files, async (file): Promise<Members> => {
    if (!isArchive(file) || total > LIMITS.files) return { files: [file], notices: [] };
    const members = await membersOf(file, pattern, search);
    total += members.files.length;
    return members;
  });
  if (total > LIMITS.files) {
    const words = `The archives in ${finding.base} hold more than ${withCommas(LIMITS.files)} files, which is the limit.`;
    throw new UnionyardError('limit', words);
  }
  const all = each.flatMap(({ files }) => files);
  const notices = [...finding.notices, ...each.flatMap((members) => members.notices)];
  const copies = new Set(await unpackedCopies(search.store, all));
  if (copies.size > 0) {
    const names = listed([...copies].map(({ location }) => search.labelOf(location)));
    notices.push(diagnostic('unpacked_copies', `Passed over, as unpacked from an archive that is read: ${names}.`));
  }
  return { ...finding, files: all.filter((file) => !copies.has(file)), notices };
}

async function membersOf(archive: Found, pattern: string[], { store, labelOf }: Search): Promise<Members> {
  const listing = await listMembers(store, archive);
  // It stands for itself, as a file that cannot be read, so that it can be set aside.
  if ('fault' in listing) return { files: [{ ...archive, fault: listing.fault }], notices: [] };

  const label = labelOf(archive.location);
  const pathOf = (file: Found) => relativeTo(archive.location, file.location);
  const members = listing.members.sort((a, b) => byText(a.location, b.location));
  const table = tableAmong(members.map(pathOf));
  if (table) {
    const words = `${label} holds ${table}, whose files also hold rows that were since changed or deleted. Unpack it first.`;
    throw new UnionyardError('refused', diagnostic('table_in_archive', words, { file: label }));
  }
  // A name that exists is taken literally, whatever brackets it holds.
  const named = members.filter((file) => pathOf(file) === pattern.join('/'));
  if (named.length > 0) return { files: named, notices: [] };

  const isMatch = matcherOf(pattern);
  const isInLitter = (path: string) => path.split('/').slice(0, -1).some(isLitterFolder);
  const matches = members.filter((file) => isMatch(pathOf(file)) && !isInLitter(pathOf(file)));
  const byRole = groupBy(matches, (file) => roleOf(pathOf(file), pattern));
  const namesOf = (role: Role) => (byRole.get(role) ?? []).map(pathOf);
  const files = byRole.get('data') ?? [];
  refuseForeign(label, namesOf('foreign'), `Name the members to read with a glob such as ${globFor(label, files)}.`);
  const notices = passedOver(label, namesOf('unfinished'), namesOf('marked'));
  if (files.length === 0) notices.push(diagnostic('empty_archive', `${label} holds no file to read.`, { file: label }));
  return { files, notices };
}
