import { DATA_FILE } from '../../infra/catalog/import-file.ts';

const SYSTEM_LITTER = /^\.|^~\$|^(thumbs\.db|desktop\.ini|__MACOSX)$|\.crc$|_\$folder\$$/i;
const UNFINISHED =
  /\.(part|partial|filepart|tmp|temp|gstmp|crdownload|opdownload|download|upload|uploading|inprogress|incomplete|_COPYING_)$/i;
const UPLOAD_SIGNAL = /\.(done|ok|ready|complete|completed|lock|aria2|md5|sha1|sha256|sha512)$/i;

/** What operating systems, editors and Hadoop leave beside the data. */
export const isSystemLitter = (name: string): boolean => SYSTEM_LITTER.test(name);

/** The name that a file has until all of it has arrived. */
export const isUnfinished = (name: string): boolean => UNFINISHED.test(name);

/** An unfinished file, or one with which a sender says something about another. */
export const isUploadLitter = (name: string): boolean => isUnfinished(name) || UPLOAD_SIGNAL.test(name);

/** Safari keeps an unfinished `a.csv` in a folder `a.csv.download`. A folder such as `march.done` may well hold data. */
export const isLitterFolder = (name: string): boolean =>
  isSystemLitter(name) || (isUnfinished(name) && DATA_FILE.test(name.replace(UNFINISHED, '')));
