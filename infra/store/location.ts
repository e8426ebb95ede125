import { homedir } from 'node:os';
import { posix, resolve } from 'node:path';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';

// A location is an absolute local path or an s3://bucket/key URL, with no slash at its end.

export const isRemote = (location: string): boolean => location.startsWith('s3://');

export function addressOf(location: string): { Bucket: string; Key: string } {
  const [Bucket = '', ...key] = location.slice('s3://'.length).split('/');
  return { Bucket, Key: key.join('/') };
}

/** Any other URL would pass for a relative path, and its files would be written to this machine's disk. */
function refuseOtherUrl(path: string): void {
  const scheme = /^([a-z][a-z0-9+.-]+):\/\//i.exec(path)?.[1];
  if (!scheme) return;
  const what = ['gs', 'gcs'].includes(scheme) ? `Google Cloud Storage (${scheme}://)` : `A ${scheme}:// URL`;
  const words = `${what} is not supported. Name a local path or an s3:// URL; docs/s3.md lists the stores that work.`;
  throw new UnionyardError('usage', diagnostic('store_unsupported', words));
}

export function absolute(path: string, from = process.cwd()): string {
  if (isRemote(path)) return `s3:/${posix.resolve(path.slice('s3:/'.length))}`;
  refuseOtherUrl(path);
  if (isRemote(from)) return absolute(`${from}/${path}`);
  return resolve(from, path.replace(/^~(?=\/|$)/, homedir()));
}

const asFolder = (folder: string) => (folder.endsWith('/') ? folder : `${folder}/`);

export const isWithin = (location: string, folder: string): boolean =>
  location === folder || location.startsWith(asFolder(folder));

/** The location as seen from the folder, if it lies within; otherwise as it is. */
export const relativeTo = (folder: string, location: string): string =>
  isWithin(location, folder) ? location.slice(asFolder(folder).length) : location;

export const nameOf = (location: string): string => location.slice(location.lastIndexOf('/') + 1);

/** Whether a job's `in` can only be a folder, and not a workspace/collection. */
export const isSpeltAsPath = (place: string): boolean => /^([./~]|s3:\/\/)/.test(place);
