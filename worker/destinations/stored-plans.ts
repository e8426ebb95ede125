import type { Catalog } from '../../infra/catalog/catalog.ts';
import {
  abandon,
  type Ending,
  end,
  type RunState,
  removeRunFolder,
  runStateOf,
} from '../../infra/catalog/decisions.ts';
import { takeLease } from '../../infra/catalog/leases.ts';
import type { Guess } from '../../jobs/guesses.ts';
import type { OpenPlan, Plans } from '../attempts.ts';

const resultOr = (found: RunState): OpenPlan | { result: Ending } => ('open' in found ? found : { result: found });

/** The plans of a run that publishes. The store is not asked or told anything until the run has something to write. */
export class StoredPlans implements Plans<Ending> {
  readonly #catalog: Catalog;
  readonly #run: string;
  readonly #dataset: string;
  readonly #deadline: number;
  /** The store may hold something of this run. */
  #isKnown: boolean;
  #lease: Promise<void> | undefined;

  constructor(
    catalog: Catalog,
    dataset: string,
    { id, deadline, resumable }: { id: string; deadline: number; resumable: boolean },
  ) {
    this.#catalog = catalog;
    this.#run = id;
    this.#dataset = dataset;
    this.#deadline = deadline;
    this.#isKnown = resumable;
  }

  async current(): Promise<OpenPlan | { result: Ending }> {
    return this.#isKnown ? resultOr(await runStateOf(this.#catalog, this.#run)) : { open: 0, wrong: [] };
  }

  async abandon(plan: number, wrong: Guess | undefined): Promise<OpenPlan | { result: Ending }> {
    // It may have been the lease that failed.
    if (!wrong) this.#lease = undefined;
    // Only the store remembers a wrong guess, also one that showed before any task ran.
    else await this.beforeWriting();
    return this.#isKnown ? resultOr(await abandon(this.#catalog, this.#run, plan, wrong)) : this.current();
  }

  folderOf(plan: number): string {
    return `${this.#catalog.layout.plan(this.#run, plan)}/files`;
  }

  beforeWriting(): Promise<void> {
    this.#isKnown = true;
    this.#lease ??= takeLease(this.#catalog, this.#run, this.#dataset, this.#deadline);
    return this.#lease;
  }

  /** Ends the run this way, unless it has already ended in another. */
  async end(ending: Ending): Promise<Ending> {
    const decided = this.#isKnown ? await end(this.#catalog, this.#run, ending) : ending;
    this.#isKnown = false;
    return decided;
  }

  /** For a run that has ended. What cannot be removed now is left to the sweep. */
  async tidy(): Promise<void> {
    if (this.#isKnown) await removeRunFolder(this.#catalog, this.#run).catch(() => {});
  }
}
