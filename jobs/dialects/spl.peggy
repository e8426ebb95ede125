// SPL2. "Double quotes" hold text and 'single quotes' a field's name.
{
  const isPlainText = (term) => term.kind === 'text' && !/^\d{4}-\d\d-\d\d/.test(term.value);
  const present = (fields) => step('where', { test: joined('and', fields.map((name) => `${nameSyntax(name)} is not null`)) });
  const meeting = (term, other) => (term.kind !== 'column' ? term.sql : other.kind === 'number' ? `number(${term.sql})` : isPlainText(other) ? asText(term.sql) : term.sql);
}

Query = _ ("$" Word _ "=" _)? relation:Pipeline _ (";" _)? { return { relation }; }

Pipeline = ("|" _)? start:Start steps:(_ "|" _ @Command)* { return [start, steps].flat(2); }
Start
  = "union"i End _ members:Datasets { return step('union', { members }); }
  / "search"i End _ ("index" _ "=" _)? table:Searched test:(_ ("AND" End _)? @Search)? { return [table, test ?? []].flat(); }
  / "from"i End _ dataset:Dataset test:(_ @Where)? { return [dataset, test ?? []].flat(); }
Command
  = "union"i End _ members:Datasets { return step('union', { members }); }
  / "search"i End _ @Search
  / Where
  / "eval"i End _ @(name:Field _ "=" _ expression:Or { return step('add', { name, expression }); })|1.., Comma|
  / "fields"i End _ "-" _ names:Fields { return step('exclude', { names }); }
  / "fields"i End _ ("+" _)? names:Fields { return step('select', { columns: names.map((from) => ({ from })) }); }
  / "rename"i End _ pairs:(@Field _ "as"i End _ @(Field / DoubleQuoted))|1.., Comma| { return step('rename', { pairs: pairs.map(([from, to]) => [from, named(to)]) }); }
  / "stats"i End _ values:Aggregate|1.., Comma / _| by:(_ "by"i End _ @Fields)? {
      // stats has no group for events that lack a field of its BY.
      return [...(by ? [present(by)] : []), step('summarize', { by: by ?? [], values })];
    }
  / "dedup"i End _ (DedupOption _)* key:(!DedupOption !SortBy @Field)|1.., Comma / _| (_ DedupOption)* latestBy:(_ @SortBy)? {
      // dedup keeps the first event in search order, and none that lacks one of its fields.
      return [present(key), step('latest', { keyed: { key, ...(latestBy && { latestBy }), ties: 'first' } })];
    }
DedupOption
  = kept:$[0-9]+ End { if (Number(kept) !== 1) error(`dedup ${kept} is not supported; one event is kept for each key`); }
  / name:("keepempty"i / "consecutive"i / "keepevents"i) _ "=" _ given:Boolean { if (given.value) error(`${name}=true is not supported in dedup`); }
SortBy
  = "sortby"i End _ "-" _ @Field !(_ ("," / [+(-] / Field))
  / "sortby"i End { error('sortby is supported only with one field in descending order, as in sortby -updated'); }
Where = "where"i End _ test:Or { return step('where', { test }); }

Datasets = Dataset|1.., Comma|
Dataset
  = "[" Deeper _ @(rows:Row|1.., Comma| { return [step('rows', { rows })]; } / Pipeline) _ "]" Shallower
  / table:Table { return [table]; }
Searched = name:DoubleQuoted { return step('table', { name: named(name) }); } / @Table !(_ [=!<>])
Table "a dataset" = name:(SingleQuoted / $(Letter / [.*-])+) { return step('table', { name: named(name) }); }
Row = "{" _ cells:(@Key _ ":" _ @(Literal / Null))|1.., Comma| _ "}" { return cells; }
Key "a field" = name:(DoubleQuoted / SingleQuoted / Word) { return named(name); }
Fields = Field|1.., Comma|
Field "a field" = name:(SingleQuoted / !Keyword @Word) { return name.includes('*') ? error('wildcards are supported in the names of datasets, not of fields') : named(name); }
Keyword = ("by"i / "as"i / "and"i / "or"i / "not"i) End

Aggregate = call:Call name:(_ "as"i End _ @Key)? { return [name ?? call.name, call.sql]; }
Call
  = name:("count"i / "sum"i / "min"i / "max"i / "avg"i) _ Open field:Field Close {
      const sql = /sum|avg/i.test(name) ? `number(${nameSyntax(field)})` : nameSyntax(field);
      return { name: named(`${name}(${field})`), sql: `${name}(${sql})` };
    }
  / "count"i End (_ "(" _ ")")? { return { name: 'count', sql: 'count()' }; }

// search: OR binds tighter than AND, values match in any letter case, and NOT takes events that lack the field.
Search = test:SearchAll { return step('where', { test }); }
SearchAll = terms:SearchAny|1.., _ ("AND" End _)?| { return joined('and', terms); }
SearchAny = terms:SearchNot|1.., _ "OR" End _| { return joined('or', terms); }
SearchNot = not:("NOT" End _)? test:SearchTerm { return not ? `not coalesce(${test}, false)` : test; }
SearchTerm
  = Open @SearchAll Close
  / ("earliest" / "latest") _ "=" { error('time modifiers are not supported; filter with where, or with a job\'s "time"'); }
  / field:Field _ test:SearchTest { return test(nameSyntax(field)); }
SearchTest
  = "IN"i End _ Open tests:Sought|1.., Comma| Close { return (field) => joined('or', tests.map((test) => test(field))); }
  / not:("!=" / "=") _ test:Sought { return (field) => negated(not === '!=', test(field)); }
  / operator:Order _ value:SearchValue { return (field) => `${value.kind === 'number' ? `number(${field})` : asText(field)} ${operator} ${value.sql}`; }
Sought = term:SearchValue {
    const pattern = textSyntax(`(?is)${term.value.split('*').map(regexOf).join('.*')}`);
    // A long id in a column of text would lose digits as a number.
    const numeric = term.kind === 'number' && term.value.length <= 15;
    return (field) => {
      const alike = `regexp_full_match(${asText(field)}, ${pattern})`;
      return numeric ? `coalesce(number(${field}) = ${term.sql}, ${alike})` : alike;
    };
  }
SearchValue "a value" = @Number !Bare / value:(DoubleQuoted / $Bare+) { return textTerm(value); }
Bare = [^ \t\r\n|()[\],;"'=!<>]

// where: text is compared as it is written, and a field that meets a number is taken as a number.
Or = terms:And|1.., _ "or"i End _| { return joined('or', terms); }
And = terms:Not|1.., _ "and"i End _| { return joined('and', terms); }
Not = not:("not"i End _)? test:Test { return negated(not, test); }
Test = left:Sum finish:(_ @Finish)? { return finish ? finish(left) : left.sql; }
Finish
  = operator:("==" / "=" / "!=" / Order) _ right:Sum { return (left) => `(${meeting(left, right)} ${operator} ${meeting(right, left)})`; }
  / "is"i End _ not:("not"i End _)? Null { return (left) => negated(not, `(${left.sql} is null)`); }
  / not:("not"i End _)? test:Among { return (left) => negated(not, test(left)); }
Among
  = "in"i End _ Open terms:Literal|1.., Comma| Close { return (left) => joined('or', terms.map((term) => `(${meeting(left, term)} = ${term.sql})`)); }
  / "like"i End _ pattern:Text { return (left) => `(${asText(left.sql)} like ${pattern.sql})`; }
  / "between"i End _ low:Sum _ "and"i End _ high:Sum { return (left) => `(${meeting(left, low)} between ${low.sql} and ${high.sql})`; }
Sum = head:Product tail:(_ @[+-] _ @Product)* {
    // + joins texts. A field's type is not known here, so it takes a text among the terms to show that.
    const joinsText = tail.every(([operator]) => operator === '+') && [head, ...tail.map(([, term]) => term)].some((term) => term.kind === 'text' || term.textual);
    return arithmetic(head, joinsText ? tail.map(([, term]) => ['||', term]) : tail);
  }
Product = head:Term tail:(_ @[*/%] _ @Term)* { return arithmetic(head, tail); }
Term
  = Open sql:Or Close { return { sql }; }
  / Literal
  / name:("isnotnull" / "isnull") _ Open term:Sum Close { return { sql: negated(name !== 'isnull', `(${term.sql} is null)`) }; }
  / name:("lower" / "upper" / "len") _ Open term:Sum Close { return { sql: `${name === 'len' ? 'length' : name}(${asText(term.sql)})`, textual: name !== 'len' }; }
  / name:("like" / "match") _ Open term:Sum Comma pattern:Text Close { return { sql: name === 'like' ? `(${asText(term.sql)} like ${pattern.sql})` : `regexp_matches(${asText(term.sql)}, ${pattern.sql})` }; }
  / "tostring" _ Open term:Sum Close { return { sql: asText(term.sql), textual: true }; }
  / "tonumber" _ Open term:Sum Close { return called('number', [term]); }
  / "round" _ Open terms:Sum|1..2, Comma| Close { return called('round', terms); }
  / "coalesce" _ Open terms:Sum|1.., Comma| Close { return called('coalesce', terms); }
  / "if" _ Open test:Or Comma then:Or Comma otherwise:Or Close { return chosen(test, then, otherwise); }
  / name:Field !(_ "(") { return { sql: nameSyntax(name), kind: 'column' }; }

Literal = Text / Number / Boolean
Text "text in double quotes" = value:(DoubleQuoted / Verbatim) { return textTerm(value); }
Null = "null"i End { return { kind: 'null' }; }
_ "space" = ([ \t\r\n]+ / "//" [^\r\n]* / BlockComment)*
