import assert from 'node:assert/strict';
import { parquetReadObjects } from 'hyparquet';
import { assertWhole, COLUMNS, MODELS } from './model.mjs';

// The ways of reading that docs/storage.md and docs/delta.md describe. Each gives a dataset's lines, or nothing where
// those pages say to read again.

const isMissing = (error) => error.code === 'ENOENT' || error.$metadata?.httpStatusCode === 404;
const unlessMissing = (reading) => reading.catch((error) => (isMissing(error) ? undefined : Promise.reject(error)));
const textOf = (value) => (value instanceof Date ? value.toISOString().slice(0, 10) : value);
const recordsOf = (name) => `_unionyard/datasets/w/c/${name}`;

async function getJson(rig, name) {
  const bytes = await unlessMissing(rig.get(name));
  return bytes && JSON.parse(Buffer.from(bytes));
}

export const versionOf = (rig, name, number) =>
  getJson(rig, `${recordsOf(name)}/versions/${String(number).padStart(10, '0')}.json`);

export async function newestVersion(rig, name) {
  const noted = await getJson(rig, `${recordsOf(name)}/latest.json`);
  let newest;
  for (let number = noted?.number ?? 1; ; number++) {
    const version = await versionOf(rig, name, number);
    if (!version) return newest;
    newest = version;
  }
}

async function linesOfParts(rig, parts) {
  const read = async (part) => {
    const region = /region=(\w+)/.exec(part)?.[1];
    const rows = await parquetReadObjects({ file: (await rig.get(part)).buffer });
    return rows.map((row) => row.raw ?? COLUMNS.map((column) => textOf({ region, ...row }[column])).join());
  };
  return (await unlessMissing(Promise.all(parts.map(read))))?.flat();
}

async function byVersionFile(rig, name) {
  const parts = (await newestVersion(rig, name))?.parts?.map((part) => `w/c/${name}/${part.name}`);
  return parts && linesOfParts(rig, parts);
}

async function byFolder(rig, name) {
  const stamp = () => unlessMissing(rig.modifiedAt(`w/c/${name}/_SUCCESS`));
  const before = await stamp();
  const parts = (await rig.list(`w/c/${name}`)).filter((file) => file.endsWith('.parquet'));
  if (!before || before !== (await stamp())) return undefined;
  return parts.some((part) => part.includes('being-replaced')) ? undefined : linesOfParts(rig, parts);
}

async function byDeltaLog(rig, name) {
  if (!(await unlessMissing(rig.modifiedAt(`w/c/${name}/_delta_log/${'0'.repeat(20)}.json`)))) return undefined;
  const rows = await rig.askDelta(`w/c/${name}`, `rows(query('SELECT "${COLUMNS.join('", "')}" FROM t'))`);
  return rows.map((row) => row.join());
}

/** The server suffers the faults too, so this may fail. It must not give a part of the rows as if they were all. */
async function byDownload(rig, name) {
  const download = rig.client.download(`w/c/${name}`).then((reply) => reply.text());
  const text = await download.catch(() => undefined);
  return text?.trimEnd().split(/\r?\n/).slice(1);
}

export function waysOf(name) {
  return {
    'by its version file': byVersionFile,
    ...(name === 'table' ? { 'by its Delta log': byDeltaLog } : { 'by its folder': byFolder }),
    ...(name !== 'rejects' && { 'as a download': byDownload }),
  };
}

/** Unionyard's own reader finishes what it finds unsettled, which would spare the runs and the sweep that work. */
const ROUNDS_PER_DOWNLOAD = 10;

/** Reads every dataset from outside, in every way, and throws at anything but a whole version. */
export class Reader {
  wholeReads = 0;
  #rounds = 0;
  #newestFiles = new Map();

  constructor(rig) {
    this.rig = rig;
  }

  /** Gives the files that the dataset has rows of, or nothing if it has to be read again. */
  async read(name, way) {
    const lines = await waysOf(name)[way](this.rig, name);
    if (!lines) return undefined;
    const files = assertWhole(name, lines, way);
    const before = this.#newestFiles.get(`${name} ${way}`) ?? 0;
    assert.ok(files.at(-1) >= before, `Reading ${name} ${way} went back from file ${before} to ${files.at(-1)}.`);
    this.#newestFiles.set(`${name} ${way}`, files.at(-1));
    this.wholeReads++;
    return files;
  }

  async round() {
    this.#rounds++;
    for (const [at, name] of Object.keys(MODELS).entries()) {
      const isDownloadDue = this.#rounds % ROUNDS_PER_DOWNLOAD === at;
      for (const [way, read] of Object.entries(waysOf(name))) {
        if (read !== byDownload || isDownloadDue) await this.read(name, way);
      }
    }
  }
}
