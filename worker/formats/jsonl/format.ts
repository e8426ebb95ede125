import { nameOf } from '../../../infra/store/location.ts';
import { cellInput } from '../cells/cell-input.ts';
import { fetchText, lineAt, localCellsOf, stretchesOf } from '../cells/text-files.ts';
import type { InputFormat, OutputFormat } from '../format.ts';
import { END_TO_END } from '../join.ts';
import { jsonFormatOf, withKeys } from './columns.ts';
import { canBeCut, cutsOf } from './cuts.ts';
import { jsonlWriter } from './engine-writer.ts';
import { inspectJson } from './inspect.ts';
import { badRowNotice, located, obstacleError } from './messages.ts';

const OPENING = /^\s*(\[\s*)?\{\s*"[^\n]*":/;

export const jsonInput: InputFormat = cellInput({
  place: 'line',
  names: /\.(jsonl|ndjson|json)(\.(gz|zst))?$/i,
  // JSON under a name such as orders.csv is more likely a server's error message than rows.
  recognise: (start, location) => !nameOf(location).includes('.') && OPENING.test(start.toString('utf8', 0, 1024)),
  inspect: inspectJson,
  scanKey: () => 'jsonl',
  async split(file, { store, step }) {
    const cuts = step && canBeCut(file, jsonFormatOf(file)) ? await cutsOf(store, file, step) : [];
    return { stretches: stretchesOf(file, cuts), skipped: 0 };
  },
  lineAt,
  async fetch(fetching, piece, path) {
    const { kind, framing, keys, ...coding } = jsonFormatOf(piece.file);
    const text = await fetchText(fetching, piece, { ...coding, skip: 0 }, path).catch(located(piece.file.label));
    return localCellsOf({ ...text, kind, framing, keys });
  },
  badRowNotice,
  obstacles: {
    mayBeCut: () => false,
    errorOf: ({ file }, obstacle, line) => obstacleError(file.label, obstacle, line),
  },
  mayHideColumns: true,
  cutsExactly: true,
  withProfiles: withKeys,
});

export const jsonlOutput: OutputFormat = { writer: jsonlWriter, seam: () => END_TO_END };
