import picomatch from 'picomatch';

/** A glob that someone has typed fits a file's name, the end of its path, a folder on the way, or all of it. */
export function pathTest(glob: string): (path: string) => boolean {
  const ending = glob.replace(/^\.\//, '').replace(/\/$/, '') || '**';
  const isMatch = picomatch([ending, `**/${ending}`, `${ending}/**`, `**/${ending}/**`], { dot: true });
  return (path) => path.endsWith(`/${ending}`) || isMatch(path);
}

export const WILDCARD = /[*?[{]/;

/** To picomatch these characters make groups and negations. In a source's path they are only part of a name. */
export const withoutExtendedGlobs = (glob: string): string => glob.replace(/[()!+@|]/g, '\\$&');
