const ARCHIVE = 'an archive of a kind that is not read (only zip, gzip and zstd are)';

/**
 * Signatures in hexadecimal, each too long or too odd for a CSV file to start with. The `file-type` package goes by as
 * few as two letters, and so takes a table whose first column is BMI for a picture.
 */
const SIGNATURES = {
  zip: [/^504b0304/, 'a ZIP archive, which is read only under a name that ends in .zip'],
  xls: [/^d0cf11e0/, 'an .xls spreadsheet'],
  pdf: [/^255044462d/, 'a PDF document'],
  bzip2: [/^425a683[1-9]314159/, ARCHIVE],
  xz: [/^fd377a585a00/, ARCHIVE],
  sevenZip: [/^377abcaf/, ARCHIVE],
  rar: [/^526172211a/, ARCHIVE],
  lz4: [/^04224d18/, ARCHIVE],
  tar: [/^.{514}7573746172(00|202000)/, ARCHIVE],
  parquet: [/^50415231(15|00)/, 'a compressed Parquet file'],
} as const;
/** The signature of tar ends here. */
const SIGNATURE_BYTES = 265;

/** What a file is, in words, if its first bytes show a kind that is often mistaken for CSV. */
export function foreignKindOf(head: Buffer): string | undefined {
  const hex = head.toString('hex', 0, SIGNATURE_BYTES);
  const [, kind] = Object.values(SIGNATURES).find(([signature]) => signature.test(hex)) ?? [];
  return kind;
}
