import type { Catalog } from '../../infra/catalog/catalog.ts';
import { getJson, jsonBytes } from '../../infra/store/store.ts';
import type { Batch, InputRecord } from '../../jobs/records/version.ts';

// A touched file changes no row, and so is worth no version. But its new time is how it is known after a rename, and
// spares reading it again. So that is noted beside the versions, under the record that it amends.

const keyOf = ({ file, stamp }: InputRecord) => `${stamp} ${file}`;

export class TouchedFiles {
  readonly #catalog: Catalog;
  readonly #location: string;
  readonly #stamps: Map<string, string>;
  readonly #keys = new Map<InputRecord, string>();

  private constructor(catalog: Catalog, location: string, stamps: Record<string, string>) {
    this.#catalog = catalog;
    this.#location = location;
    this.#stamps = new Map(Object.entries(stamps));
  }

  static async of(catalog: Catalog, dataset: string): Promise<TouchedFiles> {
    const location = catalog.layout.touched(dataset);
    return new TouchedFiles(catalog, location, (await getJson(catalog.store, location)) ?? {});
  }

  /** The batch with the stamps that its files were last seen with. */
  amend(batch: Batch): Batch {
    const inputs = batch.inputs.map((recorded) => {
      const input = { ...recorded, stamp: this.#stamps.get(keyOf(recorded)) ?? recorded.stamp };
      this.#keys.set(input, keyOf(recorded));
      return input;
    });
    return { ...batch, inputs };
  }

  /** Takes the amended records of files that are the same but for their stamps. */
  async note(touched: Map<InputRecord, string>): Promise<void> {
    if (touched.size === 0) return;
    const stamps = [...this.#keys].flatMap(([input, key]) => {
      const stamp = touched.get(input) ?? this.#stamps.get(key);
      return stamp === undefined ? [] : [[key, stamp]];
    });
    await this.#catalog.store.put(this.#location, jsonBytes(Object.fromEntries(stamps)));
  }
}
