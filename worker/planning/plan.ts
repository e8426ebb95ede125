import pLimit from 'p-limit';
import { sum } from '../../jobs/collections.ts';
import type { Output, Union } from '../../jobs/definition/job.ts';
import { diagnostic, withoutRepeats } from '../../jobs/diagnostics.ts';
import { must, UnionyardError } from '../../jobs/errors.ts';
import type { Guess } from '../../jobs/guesses.ts';
import { type Feed, sourceFeeds } from '../../jobs/plan/flow.ts';
import type { Slot, SourceMemory } from '../../jobs/plan/inputs.ts';
import type { Mapping } from '../../jobs/plan/map-columns.ts';
import type { InspectedFile } from '../formats/inspection.ts';
import { formatOf } from '../formats/registry.ts';
import type { Report } from '../sources/resolve.ts';
import { bytesOf } from '../stages/units.ts';
import { type Inspected, type InspectServices, inspectSources } from './inspect-sources.ts';
import { type MapRequest, mapInspected } from './map-inspected.ts';
import type { Sizing } from './partition.ts';
import { openParts, pruneFolders } from './partition-pruning.ts';
import { type Cutting, inlinePieces, piecesOf, type SizedPiece } from './pieces.ts';
import { withoutRuledOut } from './ruled-out.ts';
import { isGuessed, surveyFiles } from './survey-files.ts';

/** Finding a line means reading the file up to it. */
const MOST_EXAMPLES_PLACED = 20;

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

export interface PlanRequest extends MapRequest {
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
  const { wrong } = services;
  const cutting = cuttingOf(request.union, services, wrong.includes('cuts'));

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
    sizing: cutting.sizing,
    certain: !files.some(isGuessed),
  };
}

export function cuttingOf({ parallelism, cores }: Union, services: PlanServices, exact: boolean): Cutting {
  const { catalog, leastBytes, signal } = services;
  return { store: catalog.store, sizing: { parallelism, cores, leastBytes }, exact, signal };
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
    const mapping = mapInspected(request, inspected);
    const { toOpen } = pruneFolders(inspected, mapping);
    if (toOpen.length === 0) return mapping;
    await openParts(toOpen, services);
  }
}

/** A value that was sampled from the middle of a file knows only its byte. This finds its line, for the message. */
async function placeExamples({ findings }: Mapping, files: InspectedFile[], { catalog }: PlanServices): Promise<void> {
  for (const { file: label, example } of findings.unplaced.slice(0, MOST_EXAMPLES_PLACED)) {
    const file = files.find((each) => each.label === label);
    const { after } = example;
    const line = file && after && (await formatOf(file).lineAt?.(catalog.store, file, after.byte));
    if (line && after) example.line = line + after.lines;
  }
}

/** Throws everything that stands in a plan's way, as one error. */
export function assertSound(report: Report, plan: Plan): void {
  const found = [...report.problems.flatMap((problem) => problem.diagnostics), ...plan.findings.conflicts];
  if (plan.columns.length === 0 && found.length === 0)
    found.push(diagnostic('no_columns', 'No source has any column: every file is empty.'));
  if (found.length > 0) throw new UnionyardError(report.problems[0]?.code ?? 'conflict', withoutRepeats(found));
}
