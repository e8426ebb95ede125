import { bytesOfText, equals } from '../../../jobs/cells/cell-bytes.ts';
import type { CellOptions, Profile } from '../../../jobs/cells/profile.ts';
import { Profiler } from '../../../jobs/cells/profiler.ts';
import { must } from '../../../jobs/errors.ts';
import { LIMITS } from '../../../jobs/limits.ts';
import { looksLikeIso } from './iso-strings.ts';
import { Keys, NO_ROOM } from './keys.ts';
import { LIST, NULL, OBJECT, STRING } from './syntax.ts';
import type { Tape } from './tape.ts';

interface Context {
  tape: Tape;
  options: CellOptions;
  nulls: Uint8Array[];
  /** How many more keys the objects within this column may have. */
  room: { keys: number };
}

const EXAMPLE_LENGTH = 200;
const range = new Int32Array(2);

/** Gathers what the values under one key show, and those within them. */
class ValueProfiler {
  /** The object in which its key was last met, and its value there. */
  lastObject = -1;
  lastValue = -1;
  readonly #context: Context;
  readonly #profiler: Profiler;
  #kinds = 0;
  #fields: Fields | undefined;
  #item: ValueProfiler | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#profiler = new Profiler(context.options);
  }

  /** Values of a kind that it knows are passed over once it has seen `enough`. */
  observe(value: number, line: number, enough: number): void {
    const { tape, nulls } = this.#context;
    const kind = tape.kindOf(value);
    if (kind === NULL) return;
    if (kind === OBJECT || kind === LIST) {
      this.#observeNested(value, line, enough);
      return;
    }
    const { typed, untyped } = this.#profiler.profile;
    if (this.#kinds & kind && typed + untyped >= enough) return;
    range[0] = tape.startOf(value);
    range[1] = tape.endOf(value);
    if (kind === STRING) tape.placeString(value, range, 0);
    const { bytes } = tape.block;
    const start = range[0];
    const end = range[1];
    if (nulls.length > 0 && nulls.some((word) => equals(bytes, start, end, word))) return;
    if (!(this.#kinds & kind)) this.#profiler.profile.signs.scalar ??= this.#example(value, line);
    this.#kinds |= kind;
    this.#profiler.observe(tape.block, start, end, line, kind === STRING && !looksLikeIso(bytes, start, end));
  }

  #observeNested(value: number, line: number, enough: number): void {
    const { tape } = this.#context;
    const kind = tape.kindOf(value);
    const { signs } = this.#profiler.profile;
    this.#kinds |= kind;
    // Beside a column that is not nested, it is text.
    this.#profiler.observe(tape.block, tape.startOf(value), tape.endOf(value), line, true);
    if (kind === LIST) {
      signs.list ??= this.#example(value, line);
      this.#item ??= new ValueProfiler(this.#context);
      for (let item = tape.firstIn(value); item < tape.after(value); item = tape.after(item))
        this.#item.observe(item, line, enough);
      return;
    }
    signs.object ??= this.#example(value, line);
    this.#fields ??= new Fields(tape, LIMITS.nestedKeys, () => this.#newField());
    if (!signs.irregular && !this.#fields.observe(value, line, enough)) signs.irregular = this.#example(value, line);
  }

  #newField(): ValueProfiler | undefined {
    return this.#context.room.keys-- > 0 ? new ValueProfiler(this.#context) : undefined;
  }

  #example(value: number, line: number) {
    return { value: this.#context.tape.textOf(value).slice(0, EXAMPLE_LENGTH), line };
  }

  profile(): Profile {
    const { profile } = this.#profiler;
    // JSON itself says that `12E3` is a number, and no code.
    const { bareExponent, ...signs } = profile.signs;
    if (signs.number) signs.plainNumber ??= signs.number;
    return { ...profile, signs, kinds: this.#kinds, fields: this.#fields?.profiles(), item: this.#item?.profile() };
  }
}

/** The keys of like objects, each with what its values show. */
class Fields {
  readonly #tape: Tape;
  readonly #keys: Keys;
  readonly #newProfiler: () => ValueProfiler | undefined;
  readonly #profilers: ValueProfiler[] = [];
  #objects = 0;

  constructor(tape: Tape, most: number, newProfiler: () => ValueProfiler | undefined) {
    this.#tape = tape;
    this.#keys = new Keys([], most);
    this.#newProfiler = newProfiler;
  }

  /** False if the object has a key too many, or one key with two values. */
  observe(object: number, line: number, enough: number): boolean {
    const tape = this.#tape;
    this.#objects++;
    for (let value = tape.firstIn(object); value < tape.after(object); value = tape.after(value)) {
      const place = this.#keys.placeOf(tape, value);
      const profiler = place === NO_ROOM ? undefined : (this.#profilers[place] ?? this.#newProfiler());
      if (!profiler) return false;
      if (profiler.lastObject === this.#objects && !tape.areSame(profiler.lastValue, value)) return false;
      this.#profilers[place] = profiler;
      profiler.lastObject = this.#objects;
      profiler.lastValue = value;
      profiler.observe(value, line, enough);
    }
    return true;
  }

  profiles(): Profile[] {
    return this.#profilers.map((profiler, place) => ({ ...profiler.profile(), key: must(this.#keys.names[place]) }));
  }
}

/** Profiles rows. It lists their keys in the order in which they first appear. */
export class ObjectProfiler extends Fields {
  constructor(tape: Tape, options: CellOptions) {
    const nulls = options.nulls?.map(bytesOfText) ?? [];
    super(tape, LIMITS.columns, () => new ValueProfiler({ tape, options, nulls, room: { keys: LIMITS.nestedKeys } }));
  }
}
