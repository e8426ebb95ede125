import type { Catalog } from '../../infra/catalog/catalog.ts';
import { checkKept } from '../../infra/catalog/history.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { diagnostic, mention, say, setting, unset } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import { isKept, type Version } from '../../jobs/records/version.ts';
import { count } from '../../jobs/wording.ts';
import { type Finding, partsOf } from './find-files.ts';

/**
 * The datasets of which some source names a `version`. Each one's current version is read once, so that "previous" is
 * the one before what the job's other sources read, even if a run publishes meanwhile.
 */
export class DatasetVersions {
  readonly #catalog: Catalog;
  readonly #named: Set<string | undefined>;
  readonly #currents = new Map<string, Promise<Version | undefined>>();

  constructor(catalog: Catalog, sources: Source[]) {
    this.#catalog = catalog;
    this.#named = new Set(sources.filter((source) => source.version !== undefined).map((source) => source.dataset));
  }

  /** The parts that a source reads. Nothing, if it is to be found like any other. */
  async find(source: Source, guard: (location: string) => Promise<void>): Promise<Finding | undefined> {
    if (!this.#named.has(source.dataset) || source.files !== undefined) return undefined;
    const dataset = must(source.dataset);
    const base = this.#catalog.layout.dataset(dataset);
    await guard(base);
    const reading = this.#currents.get(dataset) ?? this.#catalog.current(dataset);
    this.#currents.set(dataset, reading);
    const current = await reading;
    if (!current) {
      if (source.version !== undefined) await this.#refusePlain(dataset);
      return undefined;
    }
    const version = await this.#versionFor(source, dataset, current);
    return { base, files: version ? partsOf(this.#catalog, dataset, version, base) : [], notices: [] };
  }

  async #refusePlain(dataset: string): Promise<void> {
    if ((await this.#catalog.looseFiles(dataset)).length === 0) return;
    const words = say`${dataset} has no versions: only a dataset that a job published does. Leave ${unset('version')} out.`;
    throw new UnionyardError('not_found', diagnostic('no_such_version', words));
  }

  /** An optional source may name a version that is still to come. One that is gone would pass for an empty one. */
  async #versionFor(
    { version: wanted, optional }: Source,
    dataset: string,
    current: Version,
  ): Promise<Version | undefined> {
    const number = wanted === 'previous' ? current.number - 1 : (wanted ?? current.number);
    if (number === current.number) return current;
    if (number < 1 || number > current.number) {
      if (optional) return undefined;
      const missing = wanted === 'previous' ? 'previous version' : `version ${number}`;
      const words = say`${dataset} has no ${missing} yet: it is at version ${current.number}. To read it as empty until then, mark the source ${setting('optional', true)}.`;
      throw new UnionyardError('not_found', diagnostic('no_such_version', words));
    }
    const version = await this.#catalog.version(dataset, number);
    if (isKept(version)) {
      await checkKept(this.#catalog, dataset, version, current);
      return version;
    }
    const words = say`Version ${number} of ${dataset} is no longer kept: the dataset is at version ${current.number}, and its job keeps ${count(current.keepVersions, 'version')}. Name a later one, and raise ${mention('target.keepVersions')} in that job's target to keep more from now on.`;
    throw new UnionyardError('not_found', diagnostic('version_not_kept', words, { fix: setting('version') }));
  }
}
