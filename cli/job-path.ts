import { readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { absolute, isSpeltAsPath } from '../infra/store/location.ts';
import { mapSources } from '../jobs/definition/job.ts';
import type { Definition } from '../jobs/definition/job-schema.ts';
import type { Variables } from '../jobs/definition/variables.ts';
import { UnionyardError } from '../jobs/errors.ts';

/** The definition with its paths made absolute, so that it means the same wherever it runs. */
export function anchored(definition: Definition, folder: string): Definition {
  const sources =
    definition.sources &&
    mapSources(definition.sources, (source) =>
      source.path === undefined ? source : { ...source, path: absolute(source.path, folder) },
    );
  const place = definition.in && isSpeltAsPath(definition.in) ? { in: absolute(definition.in, folder) } : {};
  return { ...definition, ...(sources && { sources }), ...place };
}

/** A file's text; `-` is standard input. */
export function readText(file: string): Promise<string> {
  if (file === '-') return text(process.stdin);
  return readFile(file, 'utf8').catch((cause) => {
    throw new UnionyardError(
      'not_found',
      cause.code === 'ENOENT' ? `There is no file ${file}.` : `${file} cannot be read (${cause.code}).`,
      { cause },
    );
  });
}

/** Reads a job file, and says which variables its name is made with. What `check` refuses is reported with its line. */
export async function loadJobFile(
  file: string,
  variables: Variables | undefined,
  check: (definition: Definition) => unknown,
): Promise<{ definition: Definition; inName: Variables }> {
  const { readJobFile } = await import('../jobs/definition/job-file.ts');
  const anchorAndCheck = (given: Definition, inName: Variables) => {
    const definition = anchored(given, dirname(absolute(file)));
    check(definition);
    return { definition, inName };
  };
  return readJobFile(await readText(file), file, anchorAndCheck, variables ?? {});
}

export const loadDefinition = async (...given: Parameters<typeof loadJobFile>): Promise<Definition> =>
  (await loadJobFile(...given)).definition;
