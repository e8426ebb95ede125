import type { ByteBuffer } from '../cells/byte-buffer.ts';
import type { OpenRows } from '../cells/rows.ts';
import { type LocalText, openText } from '../cells/text.ts';
import type { JsonFormat } from '../inspection.ts';
import { JsonRows } from './row-reader.ts';

/** A piece of a JSON file, within reach. */
export type JsonText = LocalText & Pick<JsonFormat, 'kind' | 'framing' | 'keys'>;

export function openJsonRows(text: JsonText, block: ByteBuffer): OpenRows {
  const { source, close } = openText(text);
  return { rows: new JsonRows(source, text.framing, text.keys, text.ends, block), notices: () => [], close };
}
