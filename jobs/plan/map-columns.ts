import type { Output } from '../definition/job.ts';
import { must, UnionyardError } from '../errors.ts';
import { sizeOf } from '../expressions/size.ts';
import { LIMITS } from '../limits.ts';
import { count } from '../wording.ts';
import { type BuiltPlan, buildPlan } from './build/build.ts';
import type { ScannedSource } from './build/scan.ts';
import { Findings } from './findings.ts';
import type { Feed } from './flow.ts';
import type { MappingRequest, ResultColumn } from './inputs.ts';
import { lower, lowerSlots, scansIn } from './lower.ts';
import type { MappingTable } from './mapping-table.ts';
import { mappingTableOf } from './mapping-table.ts';
import { withMergeKey } from './merge-key.ts';
import { partitionColumnsOf } from './partition-by.ts';
import { prune } from './prune/prune.ts';
import { bindChecks, type RowChecks } from './row-checks.ts';
import type { TypedColumn, TypedNode } from './typed-nodes.ts';
import { typePlan } from './typing/type-plan.ts';

export interface Mapping extends MappingTable, Pick<BuiltPlan, 'published'> {
  /** The job as typed nodes, which `printPlan` shows. */
  tree: TypedNode;
  columns: ResultColumn[];
  /** The job's rows. */
  feeds: Feed[];
  /** The target's current rows, in the result's columns. */
  earlier?: Feed | undefined;
  sources: (Pick<ScannedSource, 'slots' | 'memory'> & { name: string })[];
  checks: RowChecks;
  /** The request's, with the columns of `partitionBy` as the result spells them. */
  output: Output;
  findings: Findings;
}

/** Decides the result's columns and types, and how each source gives them. The passes only add to `findings`. */
export function mapColumns(request: MappingRequest): Mapping {
  const findings = new Findings();
  const { root, sources, published } = buildPlan(request, findings);
  const tree = typePlan(root, request, findings);
  const pruned = prune(tree, request.output, findings);
  const lowered = lower(pruned, request.output);
  const own = request.earlier ? lowered.slice(1) : lowered;
  const feeds = request.merges ? withMergeKey(own, tree, request.union, findings) : own;
  checkSize(feeds);
  const { partitionBy } = request.output;
  const output = { ...request.output, partitionBy: partitionBy && partitionColumnsOf(partitionBy, tree, findings) };
  findings.closeLookups();

  const scans = new Map(scansIn(pruned).map((scan) => [scan.source, scan]));
  return {
    tree,
    output,
    published,
    columns: tree.columns.map((column) => resultColumn(column, published.get(column.name))),
    earlier: request.earlier && lowered[0],
    feeds,
    sources: sources.map(({ scan, slots, memory }) => ({
      name: scan.name,
      slots: lowerSlots(slots, must(scans.get(scan.source))),
      memory,
    })),
    ...mappingTableOf(tree),
    checks: bindChecks(request.union.checks, tree, findings),
    findings,
  };
}

function resultColumn({ name, type, resolution }: TypedColumn, published: ResultColumn | undefined): ResultColumn {
  const verbatim = type.kind === 'text' && (!published || published.type.kind === 'null' || published.verbatim);
  return { name, type, inferred: resolution.inferred, ...(verbatim && { verbatim }) };
}

function checkSize(feeds: readonly Feed[]): void {
  for (const { origin, values, filters } of feeds) {
    if (sizeOf([...values, ...filters]) > LIMITS.expressionTerms)
      throw new UnionyardError(
        'limit',
        `The job's expressions come to more than ${count(LIMITS.expressionTerms, 'term')}, which is the limit. An added column counts in full wherever it is used, and replace() by how much it can lengthen a text.`,
      );
    if (origin.kind === 'operation') checkSize(origin.sides.flat());
  }
}
