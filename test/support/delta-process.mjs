import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { kill, s3Variables } from './servers.mjs';

/**
 * The deltalake package, which shares nothing with the product. `ask` runs Python steps on a table, with the helpers of
 * delta-peer.py, and answers with the last one's value.
 */
export function startDeltaProcess(python, s3) {
  const script = fileURLToPath(new URL('delta-peer.py', import.meta.url));
  const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true' };
  const child = spawn(python, [script], { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (table, ...steps) => {
    const options = table.startsWith('s3://') ? { ...s3Variables(s3), AWS_ALLOW_HTTP: 'true' } : null;
    child.stdin.write(`${JSON.stringify({ table, options, steps })}\n`);
    const { value, error } = JSON.parse((await answers.next()).value);
    if (error) throw new Error(error);
    return value;
  };
  return { ask, stop: () => kill(child) };
}
