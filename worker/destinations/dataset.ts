import type { Ending } from '../../infra/catalog/decisions.ts';
import { commit } from '../../infra/catalog/decisions.ts';
import { removeExpiredParts } from '../../infra/catalog/delta-settle.ts';
import { ownerOf } from '../../infra/catalog/sweep-store.ts';
import { sum } from '../../jobs/collections.ts';
import type { Diagnostic } from '../../jobs/diagnostics.ts';
import { diagnostic } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { CheckResult } from '../../jobs/records/check-result.ts';
import type { News, Outcome } from '../../jobs/records/run-record.ts';
import { NO_NEWS, NO_OUTCOME, NOTHING_MERGED } from '../../jobs/records/run-record.ts';
import type { Part } from '../../jobs/records/version.ts';
import { iso } from '../../jobs/time/time-range.ts';
import type { Attempt } from '../attempts.ts';
import { checkOrdersOf } from '../checks/orders.ts';
import { type Candidate, runChecks } from '../checks/run-checks.ts';
import type { Plan, PlanRequest } from '../planning/plan.ts';
import { assertSound } from '../planning/plan.ts';
import { lookAtTarget, nextVersion } from '../publish.ts';
import type { Arrangement, Destination } from '../run.ts';
import { withSourceNames } from '../sources/name-source.ts';
import type { BadFile } from '../sources/resolve.ts';
import { balance, noticed, rejectsNotice, taskNotices } from '../stages/balance.ts';
import type { Executed, Writing } from '../stages/execute.ts';
import { folderNotices } from '../stages/partition-by/unfit-values.ts';
import { receiptsOf } from '../stages/receipts.ts';
import { allRowsOf } from '../stages/stages.ts';
import { badFilesInRecord, badFilesOf } from '../targets/bad-files.ts';
import { refuseEmptyExport } from '../targets/empty-export.ts';
import type { Lateness } from '../targets/late-data.ts';
import { findLateData } from '../targets/late-data.ts';
import { loadedBy, nextBatches } from '../targets/loaded-files.ts';
import { modeOf, planRequestOf, withPlan } from '../targets/prepare.ts';
import type { Absence, Prepared, Selected } from '../targets/target.ts';
import { boundsTaken, checkLoads } from '../targets/window-rows.ts';
import type { PartSink } from '../tasks/task.ts';
import { combine, writingAside } from './combine.ts';
import type { StoredPlans } from './stored-plans.ts';

/** What is published: a job's rows, or the bad rows that it has set aside. */
export interface Delivery {
  select(attempt: Attempt): Promise<Selected>;
  beforeCommit?(
    prepared: Prepared,
    executed: Pick<Executed, 'results' | 'reusedFiles'>,
    attempt: { plan: number; folder: string },
  ): Promise<News>;
}

export interface Publishing {
  run: string;
  plans: StoredPlans;
  delivery: Delivery;
  now(): number;
}

/** The rows become the next version of a dataset. */
export class DatasetDestination implements Destination<Ending> {
  readonly #publishing: Publishing;
  readonly #attempt: Attempt;
  #selected: Selected | undefined;
  #notices: Diagnostic[] = [];
  #checks: CheckResult[] = [];
  #late: Lateness | undefined;
  #absence: Absence | undefined;
  #fingerprint: string | undefined;
  #news = NO_NEWS;

  constructor(publishing: Publishing, attempt: Attempt) {
    this.#publishing = publishing;
    this.#attempt = attempt;
  }

  async select(): Promise<PlanRequest> {
    this.#selected = await this.#publishing.delivery.select(this.#attempt);
    return planRequestOf(this.#selected);
  }

  async arrange(plan: Plan): Promise<Arrangement | { result: Ending }> {
    const { report, progress } = this.#attempt;
    const prepared = withPlan(must(this.#selected), plan, report);
    const { job, base, batching } = prepared;
    assertSound(report, plan);
    const intact = await this.#review(prepared);
    progress.update({
      ...noticed(this.#notices),
      sources: receiptsOf(plan, []),
      badFiles: badFilesInRecord(prepared.sources),
    });
    if (this.#absence?.isTotal) throw new UnionyardError('no_input', this.#absence.notice);

    const mode = modeOf(job);
    const asItIs = { plan, made: base?.parts.map((part) => ({ part, action: 'keep' as const })) ?? [], results: [] };
    if (batching.idle) {
      await this.#check({ ...asItIs, counts: undefined });
      await this.#recordBadFiles(prepared);
      const merged = mode.combine && NOTHING_MERGED;
      return { result: await this.#unchanged({ rows: 0, merged, sources: receiptsOf(plan, []) }, batching.idle) };
    }
    const fingerprint = mode.fingerprint?.(prepared);
    this.#fingerprint = fingerprint;
    if (base && fingerprint && base.fingerprint === fingerprint && intact.length === base.parts.length) {
      await this.#check({ ...asItIs, counts: base.outcome });
      await this.#recordBadFiles(prepared);
      const total = base.parts.length;
      return {
        result: await this.#unchanged({
          ...base.outcome,
          partitions: { total, done: total, reused: total, spliced: 0 },
        }),
      };
    }
    return {
      ...allRowsOf(this.#narrowed(plan), job),
      chooseParts: (units) => mode.chooseParts(prepared, units, intact),
      ...(mode.combine ? writingAside(prepared, this.#asideFolder()) : this.#writing(prepared)),
    };
  }

  /** Stages parts in the dataset's folder. */
  #writing({ job, base, batching, plan }: Prepared): Writing {
    const { catalog, number } = this.#attempt;
    const { columns, output } = plan;
    const checks = checkOrdersOf(plan, base);
    const to = {
      dataset: catalog.layout.dataset(job.target.dataset),
      staging: catalog.layout.staging(this.#publishing.run, number),
    };
    const sink: PartSink = { kind: 'part', index: 0, columns, output, key: job.key, to, checks };
    return {
      stage: 'write',
      sinkOf: (index) => ({ ...sink, index }),
      inFolders: output.partitionBy && { sink, held: base?.parts ?? [] },
      batch: batching.added[0]?.key,
    };
  }

  #asideFolder(): string {
    return this.#publishing.plans.folderOf(this.#attempt.number);
  }

  /** The parts of the new version, for which a merge has more to do. */
  async #completed(prepared: Prepared, executed: Executed): Promise<Executed> {
    if (!modeOf(prepared.job).combine) return executed;
    const aside = { executed, folder: this.#asideFolder() };
    const combined = await combine(prepared, aside, this.#writing(prepared), this.#attempt);
    this.#notices.push(...combined.notices);
    return combined.executed;
  }

  /** Looks at what the dataset already holds, and gives the parts that are as they were written. */
  async #review(prepared: Prepared): Promise<Part[]> {
    const { catalog, report, runStage } = this.#attempt;
    const { job, moment, batching, plan } = prepared;
    const target = await lookAtTarget(prepared, catalog);
    await checkLoads(prepared, runStage);
    const late = moment.window ? await findLateData(prepared, catalog, runStage) : undefined;
    this.#late = late;
    if (late) {
      const window = { inputs: late.inputs, timezone: job.timezone, bounds: boundsTaken(prepared) };
      batching.added = batching.added.map((batch) => ({ ...batch, ...window }));
    }
    const notices = [...(late?.notices ?? []), ...plan.findings.notices, ...target.notices, ...report.notices];
    this.#notices = withSourceNames(notices, plan.sources);
    this.#absence = late && prepared.absence?.(late.ofOtherWindows);
    if (this.#absence) this.#notices.push(this.#absence.notice);
    return target.intact;
  }

  async deliver(plan: Plan, written: Executed): Promise<Ending> {
    const { run, now } = this.#publishing;
    const { catalog, progress, signal, number } = this.#attempt;
    const prepared = { ...must(this.#selected), plan };
    const { job, base, moment } = prepared;
    const executed = await this.#completed(prepared, written);
    const counts = balance(this.#narrowed(plan), executed);
    await this.#check({ ...executed, plan, counts });
    refuseEmptyExport(job, counts, (base?.rows ?? 0) - sum(executed.made, ({ part }) => part.rows));
    this.#notices = [
      ...rejectsNotice(counts.sources, job.errorsInto),
      ...this.#notices,
      ...taskNotices(executed),
      ...folderNotices(executed.made, plan.output),
    ];

    progress.stage('publish');
    await this.#beforeCommit(prepared, executed);
    const createdAt = iso(now());
    const next = nextBatches(prepared, executed, { run: ownerOf(run), at: createdAt }, catalog);
    const { loaded, newRows } = loadedBy(next, executed, base, counts);
    const publication = {
      run,
      plan: number,
      moment,
      createdAt,
      made: executed.made,
      batches: next.batches,
      outcome: { ...this.#outcome(counts, this.#notices), loaded, news: { ...this.#news, rows: newRows } },
      fingerprint: this.#fingerprint,
      checked: this.#late?.checked ?? [],
      times: this.#late?.times.recordedAfter(executed),
    };
    const version = nextVersion(prepared, publication, catalog);
    signal.throwIfAborted();
    if (!version) return this.#unchanged(counts);
    const found = await commit(catalog, job.target.dataset, version);
    if ('open' in found)
      throw new UnionyardError('overtaken', `Other runs keep publishing ${job.target.dataset} first.`);
    return found;
  }

  async #check(candidate: Candidate): Promise<void> {
    const { job, base } = must(this.#selected);
    const target = base && { dataset: job.target.dataset, version: base };
    this.#checks = await runChecks(job.checks, { ...candidate, target }, this.#attempt);
  }

  /** For a run that reads nothing, because all that is new to it is set aside. */
  async #recordBadFiles(prepared: Prepared): Promise<void> {
    // An earlier attempt may have recorded one, and the run still has to tell of it.
    const isOurs = ({ isNew, recordedBy }: BadFile) => isNew || recordedBy === this.#publishing.run;
    if (!badFilesOf(prepared.sources).some(isOurs)) return;
    const reusedFiles = new Set(prepared.sources.flatMap(({ files }) => files.map(({ location }) => location)));
    await this.#beforeCommit(prepared, { results: [], reusedFiles });
  }

  async #beforeCommit(prepared: Prepared, executed: Pick<Executed, 'results' | 'reusedFiles'>): Promise<void> {
    const { plans, delivery } = this.#publishing;
    const plan = this.#attempt.number;
    await plans.beforeWriting();
    this.#news = (await delivery.beforeCommit?.(prepared, executed, { plan, folder: plans.folderOf(plan) })) ?? NO_NEWS;
  }

  /** Without the files that are known to lie outside the run's window. */
  #narrowed(plan: Plan): Plan {
    return this.#late?.times.narrowed() ?? plan;
  }

  #outcome(counts: Partial<Outcome>, notices: Diagnostic[]): Outcome {
    const { job, base, sources } = must(this.#selected);
    const location = `${this.#attempt.catalog.layout.dataset(job.target.dataset)}/`;
    return {
      ...NO_OUTCOME,
      ...counts,
      location,
      version: base?.number ?? null,
      checks: this.#checks,
      loaded: { count: 0, files: [] },
      news: this.#news,
      badFiles: badFilesInRecord(sources),
      ...noticed(notices),
    };
  }

  async #unchanged(counts: Partial<Outcome>, why?: string): Promise<Ending> {
    const { job, base } = must(this.#selected);
    if (base) await removeExpiredParts(this.#attempt.catalog, job.target.dataset, base);
    const nothingNew = `Nothing has changed since version ${base?.number}, so no new version is written.`;
    return this.#publishing.plans.end({
      outcome: this.#outcome(counts, [diagnostic('nothing_new', why ?? nothingNew), ...this.#notices]),
    });
  }
}
