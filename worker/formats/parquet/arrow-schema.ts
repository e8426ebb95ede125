import { ByteBuffer } from 'flatbuffers';

// Arrow's writers keep their own schema in the footer: a FlatBuffers message, in base64. The numbers of types and the
// places of fields are those of Arrow's Schema.fbs and Message.fbs.

export const ARROW_KEY = 'ARROW:schema';

export const ARROW = {
  int: 2,
  float: 3,
  binary: 4,
  text: 5,
  boolean: 6,
  decimal: 7,
  date: 8,
  time: 9,
  timestamp: 10,
  interval: 11,
  list: 12,
  struct: 13,
  fixedBinary: 15,
  map: 17,
  duration: 18,
} as const;
export const ARROW_UNITS = ['s', 'ms', 'us', 'ns'] as const;
/** What a message starts with, since Arrow 0.15. */
export const CONTINUATION = -1;

export interface ArrowField {
  name: string;
  type: number;
  children: ArrowField[];
  /** Of a duration. */
  unit?: (typeof ARROW_UNITS)[number] | undefined;
  /** Of an integer. */
  bits?: number;
  signed?: boolean;
  /** Of a timestamp. */
  zone?: string;
  extension?: { name: string; metadata: string } | undefined;
}

class Table {
  readonly #bytes: ByteBuffer;
  readonly #start: number;

  constructor(bytes: ByteBuffer, pointer: number) {
    this.#bytes = bytes;
    this.#start = bytes.__indirect(pointer);
    if (this.#start <= pointer || this.#start >= bytes.capacity()) throw new Error('an offset leads outside it');
  }

  #field<T>(place: number, read: (at: number) => T): T | undefined {
    const offset = this.#bytes.__offset(this.#start, 4 + 2 * place);
    return offset ? read(this.#start + offset) : undefined;
  }

  #length(at: number): number {
    const length = this.#bytes.__vector_len(at);
    if (length < 0 || length > this.#bytes.capacity()) throw new Error('a length leads outside it');
    return length;
  }

  byte(place: number): number | undefined {
    return this.#field(place, (at) => this.#bytes.readUint8(at));
  }

  int(place: number): number | undefined {
    return this.#field(place, (at) => this.#bytes.readInt32(at));
  }

  text(place: number): string {
    return this.#field(place, (at) => String(this.#bytes.__string(at))) ?? '';
  }

  table(place: number): Table | undefined {
    return this.#field(place, (at) => new Table(this.#bytes, at));
  }

  tables(place: number): Table[] {
    const items = (at: number) =>
      Array.from(
        { length: this.#length(at) },
        (_, item) => new Table(this.#bytes, this.#bytes.__vector(at) + 4 * item),
      );
    return this.#field(place, items) ?? [];
  }
}

function detailsOf(type: number, details: Table | undefined): Partial<ArrowField> {
  switch (type) {
    case ARROW.int:
      return { bits: details?.int(0) ?? 0, signed: Boolean(details?.byte(1)) };
    case ARROW.timestamp:
      return { zone: details?.text(1) ?? '' };
    case ARROW.duration:
      return { unit: ARROW_UNITS[details?.byte(0) ?? 1] };
    default:
      return {};
  }
}

function fieldOf(field: Table): ArrowField {
  const type = field.byte(2) ?? 0;
  const pairs = new Map(field.tables(6).map((pair) => [pair.text(0), pair.text(1)]));
  const extension = pairs.get('ARROW:extension:name');
  return {
    name: field.text(0),
    type,
    children: field.tables(5).map(fieldOf),
    extension: extension ? { name: extension, metadata: pairs.get('ARROW:extension:metadata') ?? '' } : undefined,
    ...detailsOf(type, field.table(3)),
  };
}

export function arrowFields(base64: string): ArrowField[] {
  const bytes = Buffer.from(base64, 'base64');
  const message = new Table(new ByteBuffer(bytes), bytes.readInt32LE() === CONTINUATION ? 8 : 4);
  const schema = message.table(2);
  if (!schema) throw new Error('it holds no schema');
  return schema.tables(1).map(fieldOf);
}
