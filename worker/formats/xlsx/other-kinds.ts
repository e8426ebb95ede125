import { readBytes, type Store } from '../../../infra/store/store.ts';
import { foreignKindOf } from '../../sources/foreign-kinds.ts';
import type { ResolvedFile } from '../../sources/resolved-file.ts';
import { startsAsZip } from '../../sources/zip.ts';
import { notAWorkbook, passwordProtected } from './messages.ts';

// An .xls workbook is a compound file, and so is any workbook that has a password.

const HEADER_BYTES = 512;
const [SECTOR_SHIFT_AT, DIRECTORY_AT] = [0x1e, 0x30];
const DIRECTORY_BYTES = 4096;

export const isCompoundFile = (start: Buffer): boolean => start.toString('hex', 0, 4) === 'd0cf11e0';

/** Says what a file is that was taken for a workbook, unless it is a zip, as every workbook is. */
export async function refuseOtherKinds(store: Store, file: ResolvedFile): Promise<void> {
  const header = await readBytes(store, file, { start: 0, end: Math.min(HEADER_BYTES, file.size) });
  if (startsAsZip(header)) return;
  if (!isCompoundFile(header)) throw notAWorkbook(file.label, foreignKindOf(header) ?? 'damaged, or of another kind');
  if (await isEncrypted(store, file, header)) throw passwordProtected(file.label);
  throw notAWorkbook(file.label, 'in the old .xls format');
}

async function isEncrypted(store: Store, file: ResolvedFile, header: Buffer): Promise<boolean> {
  if (header.length < HEADER_BYTES) return false;
  const start = (header.readUInt32LE(DIRECTORY_AT) + 1) * 2 ** header.readUInt16LE(SECTOR_SHIFT_AT);
  if (start >= file.size) return false;
  const directory = await readBytes(store, file, { start, end: Math.min(start + DIRECTORY_BYTES, file.size) });
  return /EncryptionInfo|EncryptedPackage|DataSpaces/.test(directory.toString('utf16le'));
}
