const GLOB_SIGNS = /[\\[\]{}()!+@|",]/g;

/** Leaves only `*` and `?` as wildcards. */
export const escapeGlob = (text: string): string => text.replace(GLOB_SIGNS, '\\$&');

/** A glob for exactly these files. */
export function globOfFiles(files: string[]): string {
  const names = files.map((file) => escapeGlob(file).replace(/[*?]/g, '\\$&')).join(',');
  return files.length > 1 ? `{${names}}` : names;
}
