import type { DuckDBConnection } from '@duckdb/node-api';
import { duckdb } from '../../infra/duckdb.ts';
import type { CellRequest } from '../../jobs/cells/cell-parser.ts';
import { dayOrderOf, ISO_DATE, KNOWN_FORMATS } from '../../jobs/cells/date-formats.ts';
import { respeller } from '../../jobs/cells/parsers.ts';
import type { Reading } from '../../jobs/cells/reading.ts';
import type { Read } from '../../jobs/expressions/value.ts';
import { isNumeric, isTemporal, isTextual, isZoned, sameType, TEXT } from '../../jobs/types/column-type.ts';
import { ALWAYS, type Branches, branch, cast, isOneOf, literal, tryCast } from './sql.ts';

// The engine's own casts round, drop offsets and read 0x10 as 16. So it asks the parsers that read every cell.

const READ_CELL = 'unionyard_read_cell';
/** Its answer for text that does not fit. No value's spelling is empty. */
const NO_VALUE = '';
const MOST_RESPELLERS = 1000;

/** How text that is no CSV cell is read: only in ways that leave no doubt. */
export const PLAIN_READING: Reading = {
  mark: '.',
  grouped: false,
  exponent: true,
  formats: KNOWN_FORMATS.filter((format) => !dayOrderOf(format)),
};

export const requestOf = ({ as, type, forced }: Read, reading: Reading): CellRequest => ({
  reading,
  type: as,
  keepsDigits: !sameType(as, type),
  forced,
});

/** Teaches the engine `READ_CELL(text, request as JSON)`, which gives the text's value in its standard spelling. */
export function registerReadCell(connection: DuckDBConnection): void {
  const { DuckDBScalarFunction, VARCHAR } = duckdb();
  const respellers = new Map<string, ReturnType<typeof respeller>>();
  const readCell = DuckDBScalarFunction.create({
    name: READ_CELL,
    parameterTypes: [VARCHAR, VARCHAR],
    returnType: VARCHAR,
    specialHandling: true,
    mainFunction(_, input, output) {
      const texts = input.getColumnVector(0);
      const request = String(input.getColumnVector(1).getItem(0));
      const respell = respellers.get(request) ?? respeller(JSON.parse(request));
      if (respellers.size < MOST_RESPELLERS) respellers.set(request, respell);
      for (let row = 0; row < input.rowCount; row++) {
        const spelt = respell(texts.getItem(row) as string | null);
        output.setItem(row, spelt === undefined ? NO_VALUE : spelt);
      }
      output.flush();
    },
  });
  connection.registerScalarFunction(readCell);
}

/** True for text that the engine would itself write for its value, but for trailing zeros. It needs no parser. */
function isStandard(text: string, { type, reading }: CellRequest): string | undefined {
  if (reading.nulls?.length || reading.open?.length) return undefined;
  const back = cast(tryCast(text, type), TEXT);
  if (isNumeric(type) && reading.mark === '.' && type.kind !== 'float')
    return `starts_with(${back}, ${text}) AND NOT ends_with(${text}, '.')`;
  if (!isTemporal(type) || isZoned(type) || reading.formats[0] !== ISO_DATE) return undefined;
  return `length(${text}) = ${type.kind === 'date' ? 10 : 19} AND ${back} = replace(${text}, 'T', ' ')`;
}

/** Reads text as a cell of a file would be read. `asText` gives its standard spelling in place of its value. */
export function cellBranches(text: string, request: CellRequest, asText = false): Branches {
  const { reading, type } = request;
  if (isTextual(type))
    return [
      branch(
        ALWAYS,
        reading.nulls?.length ? `(CASE WHEN ${isOneOf(text, reading.nulls)} THEN NULL ELSE ${text} END)` : text,
      ),
    ];
  const spelt = `${READ_CELL}(${text}, ${literal(JSON.stringify(request))})`;
  const parsed = branch(`${spelt} IS DISTINCT FROM ${literal(NO_VALUE)}`, asText ? spelt : cast(spelt, type));
  const standard = !asText && isStandard(text, request);
  return [
    branch(`${text} IS NULL`, cast('NULL', asText ? TEXT : type)),
    ...(standard ? [branch(standard, cast(text, type))] : []),
    parsed,
  ];
}
