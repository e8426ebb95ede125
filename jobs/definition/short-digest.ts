/** FNV-1a, for the end of a name. The page needs it too, and a browser offers `crypto.subtle` only over HTTPS. */
export function shortDigest(value: unknown): string {
  let hash = 0x811c9dc5;
  for (const letter of JSON.stringify(value)) {
    hash = Math.imul(hash ^ (letter.codePointAt(0) ?? 0), 0x01000193);
  }
  return (hash >>> 0).toString(16).padStart(8, '0');
}
