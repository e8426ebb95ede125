import { afterAll, inject } from 'vitest';
import { startDeltaProcess } from './delta-process.mjs';

/** Runs Python steps on a table with the deltalake package. One process serves a whole test file. */
export function deltaPeer() {
  const { ask, stop } = startDeltaProcess(inject('python'), inject('s3'));
  afterAll(stop);
  return ask;
}

export const PLACES = [
  ['on a disk', false],
  ['on S3', true],
];
