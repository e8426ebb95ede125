import { type Column, INTEGER, TEXT } from '../types/column-type.ts';

const NAMES = ['run', 'job', 'source', 'file', 'line', 'column', 'value', 'reason', 'raw'];

/** The columns of an errors dataset. */
export const REJECT_COLUMNS: Column[] = NAMES.map((name) => ({ name, type: name === 'line' ? INTEGER : TEXT }));
