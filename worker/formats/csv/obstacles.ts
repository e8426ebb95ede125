import { Obstructed } from '../cells/rows.ts';

/** What makes the rest of a CSV file unreadable. `messages.ts` has the words for each. */
export type Obstacle = 'long' | 'encoding' | 'unclosed' | 'backslash' | 'shuffled';

export class CsvObstructed extends Obstructed<Obstacle> {}
