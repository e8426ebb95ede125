import { Obstructed } from '../cells/rows.ts';

export type Obstacle = 'long' | 'encoding' | 'unclosed' | 'backslash' | 'shuffled';

export class CsvObstructed extends Obstructed<Obstacle> {}
