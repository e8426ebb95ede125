import { bytesOfText } from './cell-bytes.ts';
import { type DayOrder, dayOrderOf, ISO_DATE } from './date-formats.ts';

/** A format is compiled to steps. One below 256 is a byte that must stand there; the others find a piece of the date. */
export const STEP = {
  year: 256,
  shortYear: 257,
  month: 258,
  paddedMonth: 259,
  monthName: 260,
  day: 261,
  paddedDay: 262,
  hour: 263,
  minute: 264,
  second: 265,
  fraction: 266,
  half: 267,
  zone: 268,
  /** Hours of two digits and minutes, with or without seconds and their fraction. */
  clock: 269,
} as const;

const STEP_OF_LETTER: Record<string, number> = {
  Y: STEP.year,
  y: STEP.shortYear,
  m: STEP.month,
  b: STEP.monthName,
  B: STEP.monthName,
  d: STEP.day,
  H: STEP.hour,
  I: STEP.hour,
  M: STEP.minute,
  S: STEP.second,
  f: STEP.fraction,
  p: STEP.half,
  z: STEP.zone,
};

export interface DateProgram {
  format: string;
  steps: number[];
  /** It states no time of day, so one may follow in any of the usual spellings. */
  anyTime: boolean;
  order: DayOrder | undefined;
}

/** A time of day alone. */
export const CLOCK_PROGRAM: DateProgram = { format: '%H:%M:%S', steps: [STEP.clock], anyTime: false, order: undefined };

const programs = new Map<string, DateProgram>();

export function programOf(format: string): DateProgram {
  const program = programs.get(format) ?? compile(format);
  programs.set(format, program);
  return program;
}

function compile(format: string): DateProgram {
  const tokens = format.match(/%-?.|[^%]+/gs) ?? [];
  const isNumber = (token: string | undefined) => /^%[Yymd]$/.test(token ?? '');
  const steps = tokens.flatMap((token, at) => {
    const step = token.startsWith('%') ? STEP_OF_LETTER[token.slice(-1)] : undefined;
    // 2024-1-2 is as likely a code as a date, and 202412 has no one reading.
    const isPadded = format === ISO_DATE || isNumber(tokens[at - 1]) || isNumber(tokens[at + 1]);
    if (isPadded && step === STEP.month) return STEP.paddedMonth;
    if (isPadded && step === STEP.day) return STEP.paddedDay;
    return step ?? [...bytesOfText(token)];
  });
  return { format, steps, anyTime: !steps.includes(STEP.hour), order: dayOrderOf(format) };
}
