import pLimit from 'p-limit';
import { digestOf } from '../../infra/catalog/digest.ts';
import { sum } from '../../jobs/collections.ts';
import type { Output } from '../../jobs/definition/job.ts';
import type { Source } from '../../jobs/definition/source-schema.ts';
import { diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Guess } from '../../jobs/guesses.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import { tableOfRows } from '../../jobs/plan/inline-rows.ts';
import { resultNames, type Slot, type SourceInput, type SourceMemory, type Target } from '../../jobs/plan/inputs.ts';
import { type Mapping, mapColumns } from '../../jobs/plan/map-columns.ts';
import type { Version } from '../../jobs/records/version.ts';
import type { Moment } from '../../jobs/time/time-range.ts';
import { inlineFormat } from '../formats/csv/own-files.ts';
import { columnsOf } from '../formats/inspect-file.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import { formatOf } from '../formats/registry.ts';
import type { Report } from '../sources/resolve.ts';
import { bytesOf } from '../stages/units.ts';
import { type Inspected, type InspectRequest, type InspectServices, inspectSources } from './inspect-sources.ts';
import { FILE_BYTES, type Sizing } from './partition.ts';
import { openParts, pruneFolders } from './partition-pruning.ts';
import { piecesOf, type SizedPiece } from './pieces.ts';
import { withoutRuledOut } from './ruled-out.ts';
import { isGuessed, surveyFiles } from './survey-files.ts';

export interface PlannedSource extends Omit<Inspected, 'models'> {
  slots: (Slot | null)[][];
  memory: SourceMemory;
  pieces: SizedPiece[];
  /** Rows in row groups that a filter rules out, which are never fetched. */
  skipped: number;
}

/** Everything that is decided before a row is written. The same inputs always give the same plan. */
export interface Plan
  extends Pick<Mapping, 'tree' | 'columns' | 'feeds' | 'members' | 'matches' | 'published' | 'checks' | 'findings'> {
  output: Output;
  sources: PlannedSource[];
  earlier?: (PlannedSource & { feed: Feed }) | undefined;
  sizing: Sizing;
  /** Its types rest on every value. */
  certain: boolean;
}

export interface PlanRequest extends InspectRequest {
  output: Output;
  moment: Moment;
  /** The target's current version, in any mode, and the name of the job that writes it. */
  base?: { dataset: string; version: Version; job: string } | undefined;
  merges?: boolean | undefined;
  /** For a plan that no run will check: up to this much is read through, to settle the types. Past it, nothing is. */
  surveyBytes?: number | undefined;
}

export interface PlanServices extends InspectServices {
  /** The guesses of earlier plans that were wrong. */
  wrong: Guess[];
  leastBytes: number;
}

/** Inspects the files, maps their columns and cuts them into pieces. What stands in the way is left in the report and the findings. */
export async function makePlan(request: PlanRequest, services: PlanServices): Promise<Plan> {
  const { union } = request;
  const { wrong } = services;
  const sizing = { parallelism: union.parallelism, cores: union.cores, leastBytes: services.leastBytes };
  const cutting = { store: services.catalog.store, sizing, exact: wrong.includes('cuts'), signal: services.signal };
  const inspected = await inspectSources(request, services);
  const files = inspected.flatMap((source) => source.files);
  const survey = async (open: InspectedFile[]) => {
    const affordable = services.report.problems.length === 0 && bytesOf(open) <= (request.surveyBytes ?? Infinity);
    if (affordable && open.length > 0) await surveyFiles(open, cutting, services.runStage);
  };

  const mayGuess = !wrong.includes('types') && request.surveyBytes === undefined;
  await survey(files.filter((file) => (mayGuess ? file.evidence === 'none' : isGuessed(file))));
  let mapping = await mapOpened(request, inspected, services);
  if (isInDoubt(mapping, files.filter(isGuessed))) {
    await survey(files.filter(isGuessed));
    mapping = await mapOpened(request, inspected, services);
  }
  if (mapping.findings.unplaced.length > 0) {
    await placeExamples(mapping, files, services);
    mapping = await mapOpened(request, inspected, services);
  }

  const own = inspected.slice(0, request.sources.length);
  const { excluded } = pruneFolders(own, mapping);
  const totalBytes = bytesOf(own.flatMap((source) => source.files).filter((file) => !excluded.has(file)));
  const feedsBySource = new Map(sourceFeeds(mapping.feeds).map((feed) => [feed.origin.index, feed]));
  const limit = pLimit(8);
  const planned = await Promise.all(
    inspected.map(async ({ models, ...source }, index): Promise<PlannedSource> => {
      const { slots, memory } = must(mapping.sources[index]);
      const feed = feedsBySource.get(index);
      const ownCutting = source.definition ? { ...cutting, totalBytes } : cutting;
      const cut = await limit.map(source.files, async (file, at) => {
        if (excluded.has(file)) return { pieces: [], skipped: must(file.published).part.rows };
        const whole = await piecesOf(file, must(slots[at]), feed?.origin.window, ownCutting);
        return feed ? withoutRuledOut(whole, file, feed, cutting.store) : whole;
      });
      const pieces = cut
        .flatMap((each) => each.pieces)
        .map((piece) => ({ ...piece, batch: request.byFile?.get(piece.file.location) }));
      const { rows } = source.definition ?? {};
      return {
        ...source,
        slots,
        memory,
        pieces: rows ? inlinePieces(source.name, rows, must(slots[0])) : pieces,
        skipped: sum(cut, (each) => each.skipped),
      };
    }),
  );
  const { tree, columns, feeds, members, matches, published, checks, findings } = mapping;
  const earlier = mapping.earlier && { ...must(planned.pop()), feed: mapping.earlier };
  return {
    tree,
    columns,
    feeds,
    members,
    matches,
    published,
    checks,
    findings,
    output: mapping.output,
    sources: planned,
    earlier,
    sizing,
    certain: !files.some(isGuessed),
  };
}

/** Whether rows that have not been looked at might change what a mapping has found, or bring a column that it misses. */
function isInDoubt({ findings, columns }: Mapping, guessed: InspectedFile[]): boolean {
  if (findings.doubtful) return guessed.length > 0;
  const isRefused = findings.conflicts.length > 0 || columns.length === 0;
  return isRefused && guessed.some((file) => formatOf(file).mayHideColumns);
}

/** Maps the columns, once every part that the filters leave is opened. */
async function mapOpened(request: PlanRequest, inspected: Inspected[], services: PlanServices): Promise<Mapping> {
  for (;;) {
    const mapping = mapSources(request, inspected);
    const { toOpen } = pruneFolders(inspected, mapping);
    if (toOpen.length === 0) return mapping;
    await openParts(toOpen, services);
  }
}

function mapSources(request: PlanRequest, inspected: Inspected[]): Mapping {
  const inputs = inspected.map(({ definition, name, files, models }): SourceInput => {
    if (definition?.rows) return { files: [{ label: name, columns: tableOfRows(definition.rows).columns }] };
    const described = [...files, ...models].map((file) => ({
      label: file.label,
      columns: columnsOf(file, !definition),
      delimiter: file.dialect,
    }));
    const memory = definition && request.memoryOf?.(name);
    // When rows are replaced, what is remembered only stands in for files that are not there.
    return {
      files: described,
      memory: request.earlier || described.every((file) => file.columns.length === 0) ? memory : undefined,
    };
  });
  const earlier = request.earlier && { name: request.earlier.dataset, input: must(inputs.pop()) };
  const target = request.base && targetOf(request.base);
  return mapColumns({ ...request, inputs, earlier, target, keepOrder: request.byFile !== undefined });
}

function targetOf({ dataset, version, job }: NonNullable<PlanRequest['base']>): Target {
  // 0.1.0 did not record which columns are verbatim, but in a first version none can have been converted.
  const isFirst = version.number === 1;
  return {
    name: dataset,
    columns: version.columns.map((column) => ({
      ...column,
      verbatim: column.verbatim || (isFirst && column.type.kind === 'text'),
    })),
    shared: new Set(version.batches.map((batch) => batch.job)).size > 1,
    namesOfOthers: version.memory
      .filter((memory) => memory.job !== job)
      .flatMap((memory) => [...resultNames(memory).values()].filter((name) => name !== null)),
  };
}

async function placeExamples({ findings }: Mapping, files: InspectedFile[], { catalog }: PlanServices): Promise<void> {
  for (const { file: label, example } of findings.unplaced.slice(0, 20)) {
    const file = files.find((each) => each.label === label);
    const { after } = example;
    const line = file && after && (await formatOf(file).lineAt?.(catalog.store, file, after.byte));
    if (line && after) example.line = line + after.lines;
  }
}

function inlinePieces(name: string, rows: NonNullable<Source['rows']>, slots: (Slot | null)[]): SizedPiece[] {
  const { columns, cells } = tableOfRows(rows);
  const stamp = digestOf(rows);
  const file = {
    location: name,
    label: name,
    size: 0,
    stamp,
    format: inlineFormat(
      columns.map((column) => column.name),
      cells,
    ),
    width: columns.length,
    scanKey: stamp,
  };
  return cells.length > 0 ? [{ file, slots, bytes: FILE_BYTES, weight: FILE_BYTES }] : [];
}

/** Throws everything that stands in a plan's way, as one error. */
export function assertSound(report: Report, plan: Plan): void {
  const found = [...report.problems.flatMap((problem) => problem.diagnostics), ...plan.findings.conflicts];
  if (plan.columns.length === 0 && found.length === 0)
    found.push(diagnostic('no_columns', 'No source has any column: every file is empty.'));
  if (found.length > 0) throw new UnionyardError(report.problems[0]?.code ?? 'conflict', withoutRepeats(found));
}
