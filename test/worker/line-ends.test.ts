import { expect, test } from 'vitest';
import { lineEndsBefore } from '../../worker/formats/cells/line-ends.ts';

function storeOf(text) {
  return {
    async *read(_, { start, end }) {
      for (let at = start; at < end; at += 3) yield Buffer.from(text.slice(at, Math.min(end, at + 3)));
    },
  };
}

test('lines are counted alike in whichever order a file is asked, and anew once it has changed', async () => {
  for (const [stamp, text] of Object.entries({ first: 'a\r\nb\n\rc\r\n\r\n', second: '\n\nabc\r\r\nde\n' })) {
    const file = { location: 'f.csv', size: text.length, stamp };
    for (const byte of [2, 8, 3, 0, 10, 11, 5, 8, 9]) {
      const expected = text.slice(0, byte).split(/\r\n?|\n/).length - 1;
      expect(await lineEndsBefore(storeOf(text), file, byte)).toBe(expected);
    }
  }
});
