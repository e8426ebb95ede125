// StreamSQL. Both kinds of quotes hold text, #"…" is a name, and a comparison with null is neither true nor false.
{
  const TYPES = { int: 'integer', long: 'integer', double: 'double', string: 'text', bool: 'boolean', boolean: 'boolean', timestamp: 'timestamp' };
}

Query = _ declared:(@Create _ ";" _)* created:(@Create _ "AS"i End _)? relation:Union outlets:(_ @Outlet)* _ (";" _)? {
    const all = [...(created ? [{ ...created, role: 'target' }] : []), ...outlets];
    const unused = declared.find(({ name }) => !all.some((outlet) => outlet.name === name));
    if (unused) error(`nothing is written INTO ${unused.name}`, unused.place);
    const twice = all.find(({ role }, at) => all.findIndex((other) => other.role === role) < at);
    if (twice) error('one target and one ERROR INTO are supported', twice.place);
    return { relation, ...Object.fromEntries(all.map(({ role, name }) => [role, name])) };
  }
Create = "CREATE"i End _ ("OUTPUT"i End _)? ("ERROR"i End _)? "STREAM"i End _ @Written
Outlet
  = "INTO"i End _ stream:Written { return { ...stream, role: 'target' }; }
  / "=>" _ stream:Create { return { ...stream, role: 'target' }; }
  / "ERROR"i End _ "INTO"i End _ stream:Written { return { ...stream, role: 'errorsInto' }; }
Written = name:Stream { return options.isDatasetName(name) ? { name, place: location() } : error('this cannot be the name of a dataset: write name or workspace.collection.name, starting each with a letter or digit'); }

Union = members:(Select / Input)|1.., _ "UNION"i End _| { return members.length > 1 ? [step('union', { members })] : members[0]; }
Input = Open @Union Close / name:Stream { return [step('table', { name })]; }
Select = "SELECT"i End _ select:Items _ "FROM"i End _ input:Input test:(_ @Where)? { return [input, test ?? [], select].flat(); }
Items = "*" { return []; } / columns:Item|1.., Comma| { return step('select', { columns }); }
Item = column:(Cast / from:Field { return { from }; }) to:(_ "AS"i End _ @Field)? { return { ...column, to }; }
Cast
  = "CAST"i _ Open from:Field _ "AS"i End _ type:Type Close { return { from, type }; }
  / type:Type _ Open from:Field Close { return { from, type }; }
Type = name:("int"i / "long"i / "double"i / "string"i / "boolean"i / "bool"i / "timestamp"i) End { return TYPES[name.toLowerCase()]; }
Where = "WHERE"i End _ test:Or { return step('where', { test }); }

Stream "a stream" = names:Name|1.., "."| { return named(names.join('.')); }
Field "a field" = name:Name !(_ "(") { return named(name); }
Name = "#" @DoubleQuoted / !Keyword @Word
Keyword = ("SELECT"i / "FROM"i / "WHERE"i / "UNION"i / "INTO"i / "CREATE"i / "AS"i / "ALL"i / "DISTINCT"i / "AND"i / "OR"i / "NOT"i / "NULL"i) End

Or = terms:And|1.., _ ("OR"i End / "||") _| { return joined('or', terms); }
And = terms:Not|1.., _ ("AND"i End / "&&") _| { return joined('and', terms); }
Not = not:(("NOT"i End / "!") _)? test:Test { return negated(not, test); }
Test = left:Sum finish:(_ @Finish)? { return finish ? `(${left.sql} ${finish})` : left.sql; }
Finish
  = operator:("==" / $("=" !">") / "!=" / "<>" / Order) _ right:Sum { return `${operator} ${right.sql}`; }
  / "IS"i End _ not:("NOT"i End _)? "NULL"i End { return `is ${not ? 'not ' : ''}null`; }
  / "BETWEEN"i End _ low:Sum _ "AND"i End _ high:Sum { return `between ${low.sql} and ${high.sql}`; }
  / not:("NOT"i End _)? "IN"i End _ terms:(Open @Literals Close / "[" _ @Literals _ "]") { return `${not ? 'not ' : ''}in (${terms.map((term) => term.sql).join(', ')})`; }
// No division: StreamSQL divides integers without a remainder, and a field's type is not known here.
Sum = head:Product tail:(_ @[+-] _ @Product)* { return arithmetic(head, tail); }
Product = head:Term tail:(_ @"*" _ @Term)* { return arithmetic(head, tail); }
Term
  = Open sql:Or Close { return { sql }; }
  / Literal
  / name:("isnull"i / "notnull"i) _ Open term:Sum Close { return { sql: negated(/^not/i.test(name), `(${term.sql} is null)`) }; }
  / name:("lower"i / "upper"i / "length"i) _ Open term:Sum Close { return { sql: `${name}(${term.sql})` }; }
  / name:Field { return { sql: nameSyntax(name) }; }

Literals = Literal|1.., Comma|
Literal = Text / Number / Boolean
Text "text in quotes" = value:(SingleQuoted / DoubleQuoted) { return textTerm(value); }
_ "space" = ([ \t\r\n]+ / "--" [^\r\n]* / BlockComment)*
