// KQL. Both kinds of quotes hold text, and a string is never null: where it is missing, it is empty.
{
  const asString = (term) => (term.kind === 'text' ? term.sql : `coalesce(${asText(term.sql)}, '')`);
  const folded = (term) => `lower(${asString(term)})`;
  // A null is unequal to every value.
  const equal = (a, b) => (a.kind === 'text' || b.kind === 'text' ? `(${asString(a)} = ${asString(b)})` : `coalesce(${a.sql} = ${b.sql}, false)`);
  // Integers are divided without a remainder. 100.0 and 1e2 are no integers here.
  const isReal = (term) => term.real || (term.kind === 'number' && /[.e]/i.test(term.value));
  const quotient = (a, b) => ({ sql: isReal(a) || isReal(b) ? `(${a.sql} / ${b.sql})` : `divide(${a.sql}, ${b.sql})` });
  const SEARCHES = { contains: 'contains', startswith: 'starts_with', endswith: 'ends_with' };
}

Query = _ relation:Pipeline _ (";" _)? { return { relation }; }

Pipeline = start:(Union / Source) steps:(_ "|" _ @Operator)* { return [start, steps].flat(2); }
Source
  = Open @Pipeline Close
  / "datatable" End _ Open columns:(@Column _ ":" _ @Type)|1.., Comma| Close _ "[" _ cells:Cell|.., Comma| Comma? _ "]" { return [step('datatable', { columns, cells })]; }
  / name:Table { return [step('table', { name })]; }
Operator
  = Union
  / ("where" / "filter") End _ test:Or { return step('where', { test }); }
  / "extend" End _ @(name:Column _ "=" _ expression:Or { return step('add', { name, expression }); })|1.., Comma|
  / "project-away" End _ names:Columns { return step('exclude', { names }); }
  / "project-rename" End _ pairs:(to:Column _ "=" _ from:Column { return [from, to]; })|1.., Comma| { return step('rename', { pairs }); }
  / "project" End _ columns:(to:(@Column _ "=" _)? from:Column { return { from, to }; })|1.., Comma| { return step('select', { columns }); }
  / "summarize" End _ @ArgMax
  / "summarize" End _ values:Aggregate|.., Comma| by:(_ "by" End _ @Columns)? &{ return by || values.length > 0; } { return step('summarize', { by: by ?? [], values }); }

Union = "union" End _ settings:(@Setting _)* members:Source|1.., Comma| {
    const given = Object.fromEntries(settings);
    if (Object.keys(given).length < settings.length) error('a parameter of union is given twice');
    return step('union', { members, ...given });
  }
Setting
  = "kind" _ "=" _ kind:("inner" / "outer") End { return ['keep', kind === 'inner' ? 'common' : 'all']; }
  / "withsource" _ "=" _ name:Label { return ['sourceColumn', name]; }
  / "isfuzzy" _ "=" _ fuzzy:Boolean { return ['optional', fuzzy.value]; }

Table "a table" = name:(Bracketed / !("datatable" End) @$(Letter / "*")+ !(_ [=(])) { return named(name); }
Columns = Column|1.., Comma|
Column "a column" = name:(Bracketed / !(("by" / "and" / "or") End) @Word !(_ "(")) { return named(name); }
Label "a column" = name:(Bracketed / Word) { return named(name); }
Bracketed = "[" _ @String _ "]"
Type = @("string" / "long" / "int" / "real" / "double" / "decimal" / "boolean" / "bool" / "datetime" / "guid") End
Cell = literal:Literal { return { ...literal, at: offset() }; }

// The result has the columns of `by` first, and a null in one of them is a group like any other.
ArgMax = "arg_max" _ Open latestBy:Column others:(Comma @("*" { return ['*']; } / Columns))? Close _ "by" End _ key:Columns {
    const columns = [...new Set([...key, latestBy, ...(others ?? [])])].map((from) => ({ from }));
    return [step('select', { columns }), step('latest', { keyed: { key, latestBy, nullKeys: 'keep' } })];
  }
Aggregate = name:(@Column _ "=" _)? call:Call { return [name ?? call.name, call.sql]; }
Call
  = "arg_max" _ "(" { error('arg_max is supported only by itself and without a name, as in summarize arg_max(t, *) by k'); }
  / "arg_min" _ "(" { error('arg_min is not supported; arg_max is'); }
  / "count" _ "(" _ ")" { return { name: 'count_', sql: 'count()' }; }
  / name:("sum" / "min" / "max" / "avg") _ Open column:Column Close { return { name: named(`${name}_${column}`), sql: `${name}(${nameSyntax(column)})` }; }

Or = terms:And|1.., _ "or" End _| { return joined('or', terms); }
And = terms:Test|1.., _ "and" End _| { return joined('and', terms); }
Test = left:Sum finish:(_ @Finish)? { return finish ? finish(left) : left.sql; }
Finish
  = operator:("==" / "!=" / "<>") _ right:Sum { return (left) => negated(operator !== '==', equal(left, right)); }
  / operator:("=~" / "!~") _ right:Sum { return (left) => negated(operator === '!~', `(${folded(left)} = ${folded(right)})`); }
  / operator:Order _ right:Sum { return (left) => `(${left.sql} ${operator} ${right.sql})`; }
  / "matches" End _ "regex" End _ pattern:Text { return (left) => `regexp_matches(${asString(left)}, ${pattern.sql})`; }
  / not:"!"? test:Among { return (left) => negated(not, test(left)); }
Among
  = "in" loose:"~"? _ Open terms:Literal|1.., Comma| Close {
      const as = loose ? folded : terms[0].kind === 'text' ? asString : (term) => term.sql;
      return (left) => `coalesce(${as(left)} in (${terms.map(as).join(', ')}), false)`;
    }
  / "between" _ Open low:Sum _ ".." _ high:Sum Close { return (left) => `(${left.sql} between ${low.sql} and ${high.sql})`; }
  / name:("contains" / "startswith" / "endswith") exact:"_cs"? End _ right:Sum {
      const as = exact ? asString : folded;
      return (left) => `${SEARCHES[name]}(${as(left)}, ${as(right)})`;
    }
  / "has" exact:"_cs"? End _ term:Text {
      const [start, end] = [/^[\p{L}\p{N}]/u.test(term.value) ? '(^|[^\\pL\\pN])' : '', /[\p{L}\p{N}]$/u.test(term.value) ? '($|[^\\pL\\pN])' : ''];
      return (left) => `regexp_matches(${asString(left)}, ${textSyntax((exact ? '' : '(?i)') + start + regexOf(term.value) + end)})`;
    }
Sum = head:Product tail:(_ @[+-] _ @Product)* { return arithmetic(head, tail); }
Product = head:Term tail:(_ @[*/] _ @Term)* {
    if (tail.every(([operator]) => operator === '*')) return arithmetic(head, tail);
    return tail.reduce((left, [operator, right]) => (operator === '/' ? quotient(left, right) : arithmetic(left, [[operator, right]])), head);
  }
Term
  = Open sql:Or Close { return { sql }; }
  / Literal
  / "not" _ Open test:Or Close { return { sql: negated(true, test) }; }
  / name:("isnotnull" / "isnull") _ Open term:Sum Close { return { sql: negated(name !== 'isnull', `(${term.sql} is null)`) }; }
  / name:("isnotempty" / "isempty") _ Open term:Sum Close { return { sql: negated(name !== 'isempty', `(${asString(term)} = '')`) }; }
  / name:("tolower" / "toupper" / "strlen") _ Open term:Sum Close { return { sql: `${name === 'strlen' ? 'length' : name.slice(2)}(${asString(term)})` }; }
  / "strcat" _ Open terms:Sum|1.., Comma| Close { return { sql: `(${terms.map(asString).join(' || ')})` }; }
  / "replace_string" _ Open term:Sum Comma from:Text Comma to:Text Close { return { sql: `replace(${asString(term)}, ${from.sql}, ${to.sql})` }; }
  / "tostring" _ Open term:Sum Close { return { sql: asString(term) }; }
  / ("todouble" / "toreal") _ Open term:Sum Close { return { sql: `number(${term.sql})`, real: true }; }
  / "round" _ Open terms:Sum|1..2, Comma| Close { return called('round', terms); }
  / "startof" unit:("day" / "month" / "year") _ Open term:Sum Close { return { sql: `date_trunc('${unit}', ${term.sql})` }; }
  / ("iff" / "iif") _ Open @Choice Close
  / name:Column { return { sql: nameSyntax(name) }; }
Choice = test:Or Comma then:Or Comma otherwise:Or { return chosen(test, then, otherwise); }

Literal = Text / Number / Boolean / Typed
Typed "a literal such as datetime(2026-03-14)"
  = Type _ "(" _ "null" _ ")" { return { sql: 'null', kind: 'null' }; }
  / "datetime" _ "(" _ value:(String / $[0-9TZ:. +-]+) _ ")" {
      const time = value.trim();
      if (!options.isInstant(time)) error('a datetime is written as 2026-03-14 or 2026-03-14T08:00:00Z');
      return { sql: `timestamptz ${textSyntax(time)}`, kind: 'time', value: time };
    }
  / ("long" / "int") _ "(" _ @Number _ ")"
  / ("real" / "double" / "decimal") _ "(" _ number:Number _ ")" { return { ...number, real: true }; }
  / "guid" _ "(" _ value:$[0-9a-fA-F-]+ _ ")" { return textTerm(value); }
Text "text in quotes" = value:String { return textTerm(value); }
String = DoubleQuoted / SingleQuoted / Verbatim / "@'" letters:([^'] / "''" { return "'"; })* Closing1 { return letters.join(''); }
_ "space" = ([ \t\r\n]+ / "//" [^\r\n]*)*
