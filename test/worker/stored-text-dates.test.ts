import { expect, test } from 'vitest';
import { Bench } from '../support/in-process.ts';

test.each(['parquet', 'csv'])(
  "dates that a %s dataset holds as text are read with the source's format",
  async (format) => {
    const bench = new Bench({ 'in.csv': 'id,day\n1,30.11.26\n2,01.12.26\n3,2026-12-31\n' });
    await bench.publish({ sources: ['in.csv'], types: { day: 'text' }, target: { dataset: 'texts', format } });
    const source = { dataset: 'w/c/texts', csv: { dateFormat: '%d.%m.%y' } };
    const dated = { ...source, types: { day: 'date' } };
    const textOf = async (one) => (await bench.union({ sources: [one] })).text;

    expect(await textOf(source)).toBe('id,day\n1,30.11.26\n2,01.12.26\n3,2026-12-31\n');
    expect(await textOf({ ...dated, time: { column: 'day', from: '2026-12-01' } })).toBe(
      'id,day\n2,2026-12-01\n3,2026-12-31\n',
    );
    await bench.publish({ sources: [dated] });
    expect((await bench.rows('w/c/out')).map(([, day]) => day)).toEqual(['2026-11-30', '2026-12-01', '2026-12-31']);
  },
);
