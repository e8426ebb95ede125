// What the three grammars share. Each gives the relations of relation.ts, with expressions as a job's `where` has them.
{
  const { nameSyntax, textSyntax, deepest } = options;
  const step = (kind, facts) => ({ kind, at: offset(), ...facts });
  const joined = (word, terms) => (terms.length > 1 ? `(${terms.join(` ${word} `)})` : terms[0]);
  const negated = (not, test) => (not ? `(not ${test})` : test);
  const asText = (sql) => `cast(${sql} as text)`;
  const regexOf = (plain) => plain.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const named = (name) => (name === '' || name.length > 1000 || name === '__proto__' ? error('this cannot be a name') : name);
  // A term is a piece of an expression. A literal also has its `value`, and `kind` says which sort it is.
  const textTerm = (value) => ({ sql: textSyntax(value), kind: 'text', value });
  const arithmetic = (head, tail) => (tail.length > 0 ? { sql: `(${[head.sql, ...tail.map(([operator, term]) => `${operator} ${term.sql}`)].join(' ')})` } : head);
  const called = (name, terms) => ({ sql: `${name}(${terms.map((term) => term.sql).join(', ')})` });
  const chosen = (test, then, otherwise) => ({ sql: `(case when ${test} then ${then} else ${otherwise} end)` });
  let depth = 0;
}

Open = Paren _
Paren = "(" Deeper
Close = _ ")" Shallower
Deeper = "" { depth += 1; if (depth > deepest) error(`brackets are nested more than ${deepest} deep, which is the limit`); }
Shallower = "" { depth--; }
Comma = _ "," _

Number "a number" = digits:$("-"? [0-9]+ ("." [0-9]+)? ("e"i [+-]? [0-9]+)?) End { return { sql: digits, kind: 'number', value: digits.replace(/^(-?)0+(?=\d)/, '$1') }; }
Boolean "true or false" = word:("true"i / "false"i) End { return { sql: word, kind: 'boolean', value: word.length === 4 }; }
Order = "<=" / ">=" / $("<" !">") / ">"
Word = $([A-Za-z_\u00c0-\uffff] Letter*)
Letter = [A-Za-z0-9_\u00c0-\uffff]
End = !Letter

DoubleQuoted = '"' letters:(Escape / [^"\\\r\n])* Closing2 { return letters.join(''); }
SingleQuoted = "'" letters:(Escape / [^'\\\r\n])* Closing1 { return letters.join(''); }
Closing2 = '"' / "" { error('the quote is not closed on its line'); }
Closing1 = "'" / "" { error('the quote is not closed on its line'); }
Escape
  = "\\u" code:$[0-9a-fA-F]|4| { return String.fromCharCode(Number.parseInt(code, 16)); }
  / "\\" letter:. { return { n: '\n', r: '\r', t: '\t', '\\': '\\', '"': '"', "'": "'" }[letter] ?? error('after a backslash, only n, r, t, u, a quote or a backslash is supported'); }
Verbatim = '@"' letters:([^"] / '""' { return '"'; })* Closing2 { return letters.join(''); }
BlockComment = "/*" (!"*/" .)* ("*/" / "" { error('the comment is not closed'); })
