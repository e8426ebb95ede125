import { DIALECTS } from '../choices.ts';
import { compile, isShaped } from '../dialects/compile.ts';
import { parseQuery } from '../dialects/parse-query.ts';
import { QueryFault } from '../dialects/relation.ts';
import { must } from '../errors.ts';
import { quoted } from '../wording.ts';
import { datasetNameOf, isSegment, splitDatasetName } from './dataset-name.ts';
import { refuse } from './invalid-job.ts';
import type { Definition } from './job-schema.ts';
import type { Source } from './source-schema.ts';

/** Where ERROR INTO writes when neither a target nor `in` names a collection. */
const ERRORS = { workspace: 'main', collection: 'errors' };

/** The definition with its query, if it has one, turned into the keys that the query stands for. */
export function withSources(definition: Definition): Definition {
  const { query, dialect, csv, ...job } = definition;
  if (query === undefined) {
    if (dialect) refuse('"dialect" needs a "query".', 'dialect');
    if (csv) refuse('"csv" belongs to a source. The job itself has it only for the tables of a "query".', 'csv');
    return definition;
  }
  if (job.sources) refuse('A job has either "sources" or a "query", not both.', 'query');
  if (!dialect) refuse(`"query" needs a "dialect": ${DIALECTS.join(', ')}.`, 'query');
  try {
    const { relation, target, errorsInto } = parseQuery(query, dialect);
    const { source } = compile(relation, { numbered: dialect === 'kql', tables: csv ? { csv } : {} });
    const { types, ...stated }: Source = source.sources && !isShaped(source) ? source : { sources: [source] };
    const place = { ...placeIn(job), ...job.target };
    const written =
      target === undefined ? {} : { target: { ...place, ...merged(job.target ?? {}, placeOf(target), 'target.') } };
    const rejects = errorsInto && {
      errorsInto: datasetNameOf({ ...ERRORS, ...place, ...written.target, ...placeOf(errorsInto) }),
    };
    return {
      ...merged(job, { ...stated, ...rejects }, ''),
      ...written,
      ...(types && { types: { ...types, ...job.types } }),
    };
  } catch (error) {
    if (!(error instanceof QueryFault)) throw error;
    const lines = query.slice(0, error.at).split(/\r\n?|\n/);
    return refuse(`Query line ${lines.length}, column ${must(lines.at(-1)).length + 1}: ${error.message}.`, 'query');
  }
}

const placeOf = (stream: string) =>
  stream.includes('.') ? splitDatasetName(stream.replaceAll('.', '/')) : { dataset: stream };

function placeIn({ in: place = '' }: Definition): Partial<typeof ERRORS> {
  const [workspace = '', collection = '', ...more] = place.split('/');
  return more.length === 0 && isSegment(workspace) && isSegment(collection) ? { workspace, collection } : {};
}

/** The job's keys and the query's together. Neither overrules the other. */
function merged<T extends object>(own: T, stated: object, prefix: string): T {
  for (const [key, value] of Object.entries(stated)) {
    const given = own[key as keyof T];
    if (given !== undefined && given !== value)
      refuse(
        `${prefix}${key} is ${quoted(String(given))}, but the query says ${quoted(String(value))}. Leave one out.`,
        'query',
      );
  }
  return { ...own, ...stated };
}
