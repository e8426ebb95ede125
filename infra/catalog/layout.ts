import { randomBytes } from 'node:crypto';
import type { Output } from '../../jobs/definition/job.ts';
import { nameOf } from '../store/location.ts';
import type { Store } from '../store/store.ts';

export const OWN_FOLDER = '_unionyard';
/** The empty file by which other tools know that a dataset's folder is complete. */
export const SUCCESS = '_SUCCESS';

/** Where everything lies in a store. docs/store-format.md describes it for people. */
export class Layout {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  get own(): string {
    return `${this.root}/${OWN_FOLDER}`;
  }

  /** Where a folder store's files are written before they are moved to their place. */
  get drafts(): string {
    return `${this.own}/drafts`;
  }

  /** Where a process says that it places guards, before it does. */
  get guardNotes(): string {
    return `${this.own}/guards`;
  }

  get runs(): string {
    return `${this.own}/runs`;
  }

  get marks(): string {
    return `${this.own}/marks`;
  }

  /** When a long list of marks was last looked through. */
  get marksSwept(): string {
    return `${this.own}/marks-swept.json`;
  }

  dataset = (name: string): string => `${this.root}/${name}`;
  part = (name: string, part: string): string => `${this.dataset(name)}/${part}`;
  records = (name: string): string => `${this.own}/datasets/${name}`;
  versions = (name: string): string => `${this.records(name)}/versions`;
  version = (name: string, number: number): string => `${this.versions(name)}/${String(number).padStart(10, '0')}.json`;
  settled = (name: string, number: number): string => this.version(name, number).replace(/json$/, 'settled');
  historyNote = (name: string, number: number): string => this.version(name, number).replace(/json$/, 'history');
  latest = (name: string): string => `${this.records(name)}/latest.json`;
  manifests = (name: string): string => `${this.records(name)}/manifests`;
  manifest = (name: string, manifest: string): string => `${this.manifests(name)}/${manifest}`;
  histories = (name: string): string => `${this.records(name)}/history`;
  history = (name: string, part: string): string => `${this.histories(name)}/${part}`;
  inspections = (name: string): string => `${this.records(name)}/inspections.json`;
  errorsNotes = (name: string): string => `${this.records(name)}/errors`;
  touched = (name: string): string => `${this.records(name)}/touched.json`;
  run = (run: string): string => `${this.runs}/${run}`;
  plan = (run: string, plan: number): string => `${this.run(run)}/plan-${plan}`;
  staging = (run: string, plan: number): string => `${this.plan(run, plan)}/staged`;
  lease = (run: string): string => `${this.run(run)}/lease.json`;
  mark = (run: string, plan: number): string => `${this.marks}/${run}.${plan}.json`;
}

/** A store, and where things lie in it. */
export interface Place {
  readonly store: Store;
  readonly layout: Layout;
}

const newStem = (index: number) => `part-${String(index).padStart(5, '0')}-${randomBytes(8).toString('hex')}`;

export const extensionOf = ({ format, compression }: Output): string =>
  compression === 'gzip' ? `.${format}.gz` : `.${format}`;

/** A name that no other attempt has used or will use. */
export const newPartName = (index: number, output: Output): string => newStem(index) + extensionOf(output);

export const isPartName = (path: string): boolean => /^part-\d+-[0-9a-f]{16}\./.test(nameOf(path));

/** With its dot, and that of any compression. */
export const extensionOfPart = (path: string): string => nameOf(path).replace(/^[^.]*/, '');

/** A new name in the same folder, with the same extension. */
export function renamedPart(path: string, index: number): string {
  return folderOfPart(path) + newStem(index) + extensionOfPart(path);
}

export const indexOfPart = (path: string): number => Number(nameOf(path).split('-')[1]);

/** With its slash. Empty for a part that lies in no partition folder. */
export const folderOfPart = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
