import { readSettings } from '../../infra/settings.ts';
import { datasetNameSchema } from '../../jobs/definition/dataset-name.ts';
import { UnionyardError } from '../../jobs/errors.ts';
import { quoted } from '../../jobs/wording.ts';
import { localServices } from '../../worker/services.ts';

/** The services for a command on one dataset, whose name is checked first. */
export function servicesFor(name: string) {
  const [issue] = datasetNameSchema.safeParse(name).error?.issues ?? [];
  if (issue) throw new UnionyardError('usage', `The dataset's name, ${quoted(name)}, ${issue.message}.`);
  return localServices(readSettings());
}
