import pLimit from 'p-limit';
import { byText, unique } from '../../jobs/collections.ts';
import { isSegment } from '../../jobs/definition/dataset-name.ts';
import { command, diagnostic, say, setting } from '../../jobs/diagnostics.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import type { ListedDataset, VersionView } from '../../jobs/records/reports.ts';
import { isKept, type Part, type Version, type VersionStub } from '../../jobs/records/version.ts';
import { nearest } from '../../jobs/wording.ts';
import { nameOf, relativeTo } from '../store/location.ts';
import type { Entry, Pinned, Store } from '../store/store.ts';
import { isGuard } from './guards.ts';
import { unkeptParts } from './history.ts';
import { Layout } from './layout.ts';
import { readNewest } from './newest-version.ts';
import { settle, settleForReading } from './settle.ts';
import { isWhole, readVersion, readVersionFile } from './version-files.ts';

/** A part, which lies in the dataset's folder or, once a later version has dropped it, in the history. */
export interface PartFile extends Pinned {
  movesTo: string;
}

/** The datasets of a store and their versions. The version files are the authority on what a dataset holds. */
export class Catalog {
  readonly store: Store;
  readonly layout: Layout;

  constructor(store: Store, root: string) {
    this.store = store;
    this.layout = new Layout(root);
  }

  async #namesUnder(folder: string, prefix: string[]): Promise<string[]> {
    const limit = pLimit(16);
    let names = [prefix];
    while (names[0] && names[0].length < 3) {
      const below = await limit.map(names, async (name) =>
        (await this.store.folders([folder, ...name].join('/'))).filter(isSegment).map((next) => [...name, next]),
      );
      names = below.flat();
    }
    return names.map((name) => name.join('/'));
  }

  /** The datasets that have versions, in the whole store or below a workspace or collection. */
  published(prefix: string[] = []): Promise<string[]> {
    return this.#namesUnder(`${this.layout.own}/datasets`, prefix);
  }

  async list(prefix: string[] = []): Promise<ListedDataset[]> {
    const [folders, published] = await Promise.all([
      this.#namesUnder(this.layout.root, prefix),
      this.published(prefix),
    ]);
    const versioned = new Set(published);
    return unique([...folders, ...published])
      .sort(byText)
      .map((name) => ({ name, kind: versioned.has(name) ? 'published' : 'plain' }));
  }

  /** `source` is the name of the job's source that asks for it, if one does. */
  async missing(name: string, source?: string): Promise<UnionyardError> {
    const near = nearest(
      name,
      (await this.list()).map((each) => each.name).filter((each) => each !== name),
    );
    const advice = near ? `Did you mean ${near}?` : say`${command('datasets import', name, 'FILE')} adds one.`;
    const words = say`There is no dataset ${name} in ${this.layout.root}, or it holds no files. ${advice}`;
    const fix = near && source !== undefined ? setting('dataset', near) : undefined;
    return new UnionyardError('not_found', diagnostic('not_found', words, { source, fix }));
  }

  version(name: string, number: number): Promise<VersionStub | undefined> {
    return readVersion(this, name, number);
  }

  /** The newest version, settled, for whoever is going to write. Nothing for a plain dataset, or one that does not exist. */
  async settled(name: string): Promise<Version | undefined> {
    const version = await readNewest(this, name, readVersion);
    if (!isKept(version)) return undefined;
    await settle(this, name, version);
    return version;
  }

  /**
   * The version to read, which needs no right to write. It is the one before the newest while that has parts which are
   * only staged: no part leaves the folder until all new ones are there.
   */
  async current(name: string): Promise<Version | undefined> {
    const newest = await readNewest(this, name, readVersion);
    if (!isKept(newest)) return undefined;
    if (await settleForReading(this, name, newest)) return newest;
    if (newest.number === 1) return undefined;
    const before = await this.version(name, newest.number - 1);
    // It is emptied only once the newest is in place.
    return isKept(before) ? before : newest;
  }

  /** The newest versions first. */
  async versions(name: string, amount: number): Promise<VersionView[]> {
    const newest = (await this.current(name))?.number ?? 0;
    const numbers = Array.from({ length: Math.min(amount, newest) }, (_, at) => newest - at);
    const versions = (await pLimit(8).map(numbers, (number) => readVersionFile(this, name, number))).flatMap(
      (version) => version ?? [],
    );
    const wholeNumbers = versions.filter(isWhole).map(({ number }) => number);
    const unkept = await unkeptParts(this, name, wholeNumbers);
    return versions.map((version) => {
      const kept = isWhole(version) && !version.parts.some((part) => unkept.has(part.name));
      const { number, createdAt, job, run, rows, restoredFrom = null } = version;
      return { number, createdAt, job, run, rows, restoredFrom, kept };
    });
  }

  partFile(name: string, part: Part): PartFile {
    return {
      location: this.layout.part(name, part.name),
      size: part.bytes,
      stamp: '',
      movesTo: this.layout.history(name, part.name),
    };
  }

  /** What lies in a dataset's folder, apart from markers, guards and hidden files. */
  async looseFiles(name: string): Promise<Entry[]> {
    const hidden = (file: string) => /^[._]/.test(file);
    return (await this.store.list(this.layout.dataset(name), { skipFolder: hidden })).filter(
      (entry) => !hidden(nameOf(entry.location)) && !isGuard(nameOf(entry.location)),
    );
  }

  /** Nothing is written through a link, which could lead out of the store or into another dataset. */
  async checkUnlinked(location: string): Promise<void> {
    const inside = relativeTo(this.layout.root, location);
    const [real, root] = await Promise.all([location, this.layout.root].map((place) => this.store.realLocation(place)));
    if (real !== `${root}/${inside}`)
      throw new UnionyardError('forbidden', `${inside} leads through a link, so nothing is written there.`);
  }

  /** The version that a job would publish on top of. A plain dataset is never a target. */
  async baseFor(name: string): Promise<Version | undefined> {
    await this.checkUnlinked(this.layout.dataset(name));
    const current = await this.settled(name);
    if (current || (await this.looseFiles(name)).length === 0) return current;
    // The files may be those of a first version that was committed in the meantime.
    const first = await this.settled(name);
    if (first) return first;
    throw new UnionyardError(
      'refused',
      diagnostic(
        'plain_target',
        `${name} is a plain dataset: its files were not written by a job, so a job will not replace or add to them. Choose another target.`,
        { fix: setting('target.dataset') },
      ),
    );
  }
}
