import pLimit from 'p-limit';
import type { Catalog } from '../../infra/catalog/catalog.ts';
import { digestOf } from '../../infra/catalog/digest.ts';
import { getJson, jsonBytes, type Store } from '../../infra/store/store.ts';
import type { CsvOptions } from '../../jobs/definition/source-schema.ts';
import { type Diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import { must } from '../../jobs/errors.ts';
import type { Guess, Surprise } from '../../jobs/guesses.ts';
import { INSPECTED_AT_ONCE, inspectFile, inspectionKey } from '../formats/inspect-file.ts';
import type { InspectedFile, Inspection } from '../formats/inspection.ts';
import { formatOf } from '../formats/registry.ts';
import { type Report, reporting } from '../sources/resolve.ts';
import type { ResolvedFile } from '../sources/resolved-file.ts';

/** Raise it when `Inspection` changes its shape, so that those saved in another are not found. */
const SAVED_SHAPE = 2;

const keyOf = (file: ResolvedFile, csv: CsvOptions) => `${SAVED_SHAPE}:${inspectionKey(file, csv)}`;

/** Inspects files, but not those that are as they were when this run, or the target's last one, looked at them. */
export class Inspections {
  /** The files that this run has read through in search of bad ones, each with its fault if it has one. */
  readonly readThrough = new Map<string, Diagnostic | undefined>();
  readonly #store: Store;
  readonly #scratch: string;
  readonly #location: string | undefined;
  readonly #limit = pLimit(INSPECTED_AT_ONCE);
  readonly #used = new Map<string, InspectedFile>();
  /** The files whose samples a surprise has added to. */
  readonly #amended = new Set<string>();
  #saved: Promise<Record<string, Inspection>> | undefined;

  constructor({ catalog, scratch }: { catalog: Catalog; scratch: string }, location?: string) {
    this.#store = catalog.store;
    this.#scratch = scratch;
    this.#location = location;
  }

  #load(): Promise<Record<string, Inspection>> {
    const location = this.#location;
    // It only saves time, so one that is damaged counts as absent.
    this.#saved ??= location
      ? getJson<Record<string, Inspection>>(this.#store, location).then(
          (saved) => saved ?? {},
          () => ({}),
        )
      : Promise.resolve({});
    return this.#saved;
  }

  /** The files that nobody has looked at yet. */
  async unknown(files: ResolvedFile[], csv: CsvOptions): Promise<ResolvedFile[]> {
    const saved = await this.#load();
    return files.filter((file) => {
      const key = keyOf(file, csv);
      return !this.#used.has(key) && !saved[key];
    });
  }

  /** Takes in what a task has found. */
  add(file: ResolvedFile, csv: CsvOptions, inspection: Inspection): void {
    this.#used.set(keyOf(file, csv), { ...inspection, ...file, csv });
  }

  /** The files that can be inspected. The faults of the others go into the report. */
  async of(files: ResolvedFile[], csv: CsvOptions, report: Report, signal: AbortSignal): Promise<InspectedFile[]> {
    const inspected = await Promise.all(
      files.map((file) => reporting<InspectedFile[]>(report, [], () => this.inputsOf(file, csv, signal))),
    );
    return inspected.flat();
  }

  /** The file itself, or each of its sheets. */
  async inputsOf(file: ResolvedFile, csv: CsvOptions, signal: AbortSignal): Promise<InspectedFile[]> {
    const whole = await this.#ofOne(file, csv, signal);
    if (!whole.sheets) return [whole];
    const sheets: InspectedFile[] = [];
    for (const sheet of whole.sheets)
      sheets.push(await this.#ofOne({ ...file, sheet, label: `${file.label}#${sheet}` }, csv, signal));
    const first = must(sheets[0]);
    first.notices = withoutRepeats([...whole.notices, ...first.notices]);
    return sheets;
  }

  async #ofOne(file: ResolvedFile, csv: CsvOptions, signal: AbortSignal): Promise<InspectedFile> {
    const saved = await this.#load();
    return this.#limit(async () => {
      signal.throwIfAborted();
      const key = keyOf(file, csv);
      const inspection =
        this.#used.get(key) ?? saved[key] ?? (await inspectFile(this.#store, file, csv, this.#scratch));
      const result = { ...inspection, ...file, csv };
      this.#used.set(key, result);
      return result;
    });
  }

  /**
   * Takes in what a wrong guess has shown, and says what the next plan must not guess again. The first surprising value
   * only joins the sample; after a second, every value is looked at.
   */
  learn(surprise: Surprise, wrong: Guess[]): Guess {
    if (surprise.about === 'cuts') {
      // What was read after a wrong cut says nothing about the file.
      for (const key of this.#amended) this.#used.delete(key);
      this.#amended.clear();
    }
    if (surprise.about !== 'types' || wrong.includes('sample')) return surprise.about;
    for (const [key, file] of this.#used) {
      if (file.location !== surprise.file || digestOf(file.format ?? null) !== surprise.format) continue;
      Object.assign(file, formatOf(file).learn?.(file, surprise.profiles));
      this.#amended.add(key);
    }
    return 'sample';
  }

  async save(): Promise<void> {
    const saved = await this.#load();
    const entries = [...this.#used].map(
      ([key, { format, columns, bytes, groups, evidence, dialect, sheets, notices, badRow }]) =>
        [key, { format, columns, bytes, groups, evidence, dialect, sheets, notices, badRow }] as const,
    );
    if (
      !this.#location ||
      entries.every(([key, { evidence }]) => saved[key]?.evidence === evidence && !this.#amended.has(key))
    )
      return;
    await this.#store.put(this.#location, jsonBytes(Object.fromEntries(entries)));
  }
}
