const MIB = 2 ** 20;

/** Every stated limit. docs/operations.md lists them. */
export const LIMITS = {
  jobBytes: MIB,
  uploadBytes: 5 * 1024 * MIB,
  sources: 10_000,
  files: 200_000,
  /** That one run adds rows to. */
  partitionFolders: 10_000,
  columns: 5_000,
  nesting: 32,
  /** In a column of Parquet. Each one more doubles the time that the engine takes to prepare a query. */
  listDepth: 20,
  /** In all the objects of one column of JSON. Past it, the column stays JSON text. */
  nestedKeys: 1_000,
  recordBytes: 16 * MIB,
  footerBytes: 256 * MIB,
  /** A compressed file may grow this many times over, once it has passed `expansionGrace` bytes. */
  expansion: 500,
  expansionGrace: 256 * MIB,
  zipMembers: 50_000,
  zipDirectoryBytes: 32 * MIB,
  workbookBytes: 1024 * MIB,
  /** Of the XML that is held while a sheet is read: the texts that cells share, and any other part but the sheets. */
  sharedStringsBytes: 256 * MIB,
  workbookPartBytes: 64 * MIB,
  expressionChars: 10_000,
  addedColumns: 200,
  /** In one source's values, with each added column counted wherever it is used. */
  expressionTerms: 100_000,
  queryChars: 100_000,
  backfillWindows: 5_000,
} as const;
