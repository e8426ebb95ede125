import { EventEmitter, on } from 'node:events';
import { indexOfPart } from '../../infra/catalog/layout.ts';

/** Makes one file of some local ones, of which there is at least one, and gives its path. It may use them up. */
export type JoinFiles = (first: string, rest: AsyncGenerator<string>, lasting: boolean) => Promise<string>;

/** Joins parts while they are still being written, so that the disk works while the later ones are computed. */
export class Join {
  readonly #arrivals = new EventEmitter();
  readonly #joined: Promise<string>;

  /** A `lasting` file is to stay on this disk, so it is flushed as it grows. */
  constructor(folder: string, joinFiles: JoinFiles, lasting: boolean) {
    const paths = inOrder(folder, on(this.#arrivals, 'part'));
    this.#joined = paths.next().then((first) => (first.done ? '' : joinFiles(first.value, paths, lasting)));
    this.#joined.catch(() => {});
  }

  /** Parts may come in any order. */
  add(name: string): void {
    this.#arrivals.emit('part', name);
  }

  /** For when no more parts will come. Gives the path of the whole. */
  finish(): Promise<string> {
    this.#arrivals.emit('part', undefined);
    return this.#joined;
  }
}

async function* inOrder(folder: string, arrivals: AsyncIterable<(string | undefined)[]>): AsyncGenerator<string> {
  const names: string[] = [];
  let next = 0;
  for await (const [name] of arrivals) {
    if (name === undefined) return;
    names[indexOfPart(name)] = name;
    for (; names[next]; next++) yield `${folder}/${names[next]}`;
  }
}
