import { unique } from '../collections.ts';
import { isSegment } from '../definition/dataset-name.ts';
import { nameSyntax, textSyntax } from '../expressions/parse.ts';
import { LIMITS } from '../limits.ts';
import { isInstant } from '../time/time-range.ts';
import { quoted } from '../wording.ts';
import { parse as kql } from './kql.parser.js';
import { QueryFault, type Statement } from './relation.ts';
import { type SyntaxError as GrammarError, parse as spl } from './spl.parser.js';
import { parse as streamsql } from './streamsql.parser.js';

const GRAMMARS = { spl, kql, streamsql };

const GRAMMAR_OPTIONS = {
  nameSyntax,
  textSyntax,
  isInstant,
  isDatasetName: (name: string) => [1, 3].includes(name.split('.').length) && name.split('.').every(isSegment),
  deepest: LIMITS.nesting,
};

export function parseQuery(text: string, dialect: keyof typeof GRAMMARS): Statement {
  if (text.length > LIMITS.queryChars)
    throw new QueryFault(LIMITS.queryChars, `the query is longer than the limit of ${LIMITS.queryChars} characters`);
  try {
    return GRAMMARS[dialect](text, GRAMMAR_OPTIONS);
  } catch (error) {
    const { location, expected, message } = error as GrammarError;
    if (!location) throw error;
    const at = location.start.offset;
    throw new QueryFault(at, expected ? unsupported(text.slice(at), expected) : message);
  }
}

function unsupported(rest: string, expected: GrammarError['expected']): string {
  const ways = expected.flatMap((each) => {
    if (each.type === 'literal') return quoted(each.text);
    if (each.type === 'class') return each.parts.flatMap((part) => (typeof part === 'string' ? quoted(part) : []));
    if (each.type === 'other') return each.description;
    return each.type === 'end' ? 'the end of the query' : [];
  });
  const [found] = /^[\w-]+|^./su.exec(rest) ?? [];
  return `${found ? `${quoted(found)} is not supported here` : 'the query ends too early'}. Supported here: ${unique(ways).join(', ')}`;
}
