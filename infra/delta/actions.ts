// The actions of a Delta log, as far as Unionyard reads or writes them. The names are those of Delta's protocol.

export const LOG_FOLDER = '_delta_log';

export interface Protocol {
  minReaderVersion: number;
  minWriterVersion: number;
  readerFeatures?: string[] | undefined;
  writerFeatures?: string[] | undefined;
}

export interface MetaData {
  id: string;
  format: { provider: string; options: Record<string, string> };
  schemaString: string;
  partitionColumns: string[];
  configuration: Record<string, string>;
  createdTime?: number | undefined;
}

export interface Add {
  /** A URI, which is usually relative to the table's folder. */
  path: string;
  partitionValues: Record<string, string | null>;
  size: number;
  modificationTime: number;
  /** False if the commit only moves rows between files. */
  dataChange: boolean;
  stats?: string | undefined;
}

export interface Remove {
  path: string;
  dataChange: boolean;
  deletionTimestamp?: number | undefined;
  extendedFileMetadata?: boolean | undefined;
  partitionValues?: Add['partitionValues'] | undefined;
  size?: number | undefined;
}

/** How far one writer has come, by its own count. */
export interface Txn {
  appId: string;
  version: number;
}

/** Each has one of these. */
export interface Action {
  commitInfo?: object | undefined;
  protocol?: Protocol | undefined;
  metaData?: MetaData | undefined;
  txn?: Txn | undefined;
  add?: Add | undefined;
  remove?: Remove | undefined;
}

export const uriOf = (path: string): string => encodeURI(path).replace(/[#?:+]/g, encodeURIComponent);

/** The file that an action names, as a path. */
export const pathOf = ({ path }: Add | Remove): string => decodeURIComponent(path);

export const logOf = (table: string): string => `${table}/${LOG_FOLDER}`;
export const stemOf = (table: string, commit: number): string => `${logOf(table)}/${String(commit).padStart(20, '0')}`;
export const commitFile = (table: string, commit: number): string => `${stemOf(table, commit)}.json`;
export const lastCheckpointFile = (table: string): string => `${logOf(table)}/_last_checkpoint`;
