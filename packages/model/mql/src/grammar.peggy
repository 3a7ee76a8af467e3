// MQL. `npm run setup` turns this into grammar.generated.js. The nodes are typed in syntax.ts.
{
  let terms = 0;
  function span() {
    const { start, end } = range();
    return { start, end };
  }
  const node = (kind, fields) => ({ kind, ...fields, span: span() });
  function term(value) {
    if (++terms > options.mostTerms) error(options.tooManyTerms);
    return value;
  }
  // Long runs of space are passed by one regular expression, and remembered, since each open rule tries them again.
  const SPACE = /(?:[ \t\r\n\f\u00a0\ufeff]+|#[^\n]*)*/y;
  let [spaceStart, spaceEnd] = [-1, 0];
  // After a mistake each open rule also reads the text again. Past this much, all fail, and the mistake is reported.
  let unspent = 2 * input.length + 200_000;
  function skipSpace() {
    if (peg$currPos !== spaceStart) {
      unspent -= Math.max(0, peg$currPos - spaceEnd);
      spaceStart = SPACE.lastIndex = peg$currPos;
      SPACE.test(input);
      spaceEnd = SPACE.lastIndex;
      unspent -= (spaceEnd - spaceStart) / 10;
    }
    peg$currPos = spaceEnd;
    return unspent > 0;
  }
  const chain = (head, steps) => steps.reduce((input, step) => ({ ...step, input }), head);
  const joined = (kind, parts) => (parts.length === 1 ? parts[0] : { kind, parts });
}

Start = _ @Query _

Query
  = values:With query:Query { return term(node('with', { values, input: query })); }
  / DATASETS _ selectors:Selectors { return node('datasets', { selectors }); }
  / QUERIES match:(_ MATCHING _ @Match)? where:Where? { return node('queries', { match, where }); }
  / Files

With = WITH _ @Assignment|1.., _ "," _| _

Files = head:Term steps:(_ @Step)* { return chain(head, steps); }

Step
  = "-" _ right:Term { return term(node('minus', { right })); }
  / LIMIT _ count:Integer { return term(node('limit', { count })); }
  / SKIP _ count:Integer { return term(node('skip', { count })); }
  / ORDERED !(_ BY) { return term(node('order', { keys: [] })); }
  / (ORDERED / ORDER) _ BY _ keys:SortKey|1.., _ "," _ !QueryStart| { return term(node('order', { keys })); }
  / WhereStep

SortKey = key:Key descending:(_ DESC { return true; } / _ ASC { return false; })? { return term({ key, descending: descending ?? false }); }

WhereStep = WHERE _ test:Or { return node('where', { test }); }
Where = _ WHERE _ @Or

Term = head:Primary steps:(_ @WhereStep)* { return chain(term(head), steps); }

Primary
  = "(" _ @Files _ ")"
  / "[" _ inputs:Inputs _ "]" { return node('union', { inputs }); }
  / "{" _ inputs:Inputs _ "}" { return node('join', { inputs }); }
  / kind:$(UNION / JOIN) _ "(" _ inputs:Inputs _ ")" { return node(kind, { inputs }); }
  / relation:$Relation _ "(" _ input:Files _ ")" { return node('relatives', { relation, input }); }
  / FILTER _ name:Word _ "(" _ args:Argument|.., _ "," _| _ ")" _ "(" _ inputs:Inputs _ ")"
    { return node('filter', { name, args, inputs }); }
  / values:With input:Files { return node('with', { values, input }); }
  / (QUERY / FILES _ SELECTED !Colon (_ BY !Colon &(_ NameChar))?) _ name:QualifiedName
    values:(_ "(" _ @Assignment|.., _ "," _| _ ")")?
    { return node('named', { name, values: values ?? [] }); }
  / FILES _ FROM !Colon _ (DATASETS !Colon _)? selectors:Selectors { return node('members', { selectors }); }
  / (FILES / FILE) _ !Follower !QueryStart names:QualifiedName|1.., More| { return node('names', { names }); }
  / (FIDS / FID) _ ids:(@Name / @Quoted)|1.., More| { return node('ids', { ids }); }
  / FILES { return node('all', {}); }

Inputs = Files|1.., _ ("," _)?|
Relation = PARENTS / CHILDREN / ANCESTORS / DESCENDANTS

// A comma goes on with a list unless a query follows it.
More = _ "," _ !QueryStart
QueryStart
  = [([{]
  / (FILES / FILE / FIDS / FID / QUERY / WITH) !NameChar !Colon
  / (UNION / JOIN / Relation) _ "("
  / FILTER _ Name _ "("
Follower = (WHERE / LIMIT / SKIP / ORDERED / ORDER / FROM / SELECTED) !Colon / "-" (!NameChar / QueryStart)
Colon = _ ":"

Argument = Assignment / value:Constant { return { value }; }
Assignment = name:Identifier _ "=" _ value:Constant { return term({ name, value }); }

QualifiedName = namespace:(@Name Colon _)? name:(Name / Quoted) { return node('name', { namespace, name }); }

Selectors = Selector|1.., More|
Selector
  = match:(MATCHING !Colon _ @Match / !(MATCHING !Colon) @Exact)
    subsets:(_ WITH _ (SUBSETS / CHILDREN) deep:(_ RECURSIVELY)? { return deep ? 'all' : 'direct'; })?
    having:(_ HAVING _ @Or)?
    { return { match, subsets, having }; }
Exact
  = namespace:Namespace? name:Glob { return node(/[*%?]/.test(name) ? 'glob' : 'exact', { namespace, name }); }
  / namespace:Namespace? name:Quoted { return node('glob', { namespace, name }); }
Match
  = REGEXP !Colon _ namespace:Namespace? name:(Quoted / Glob) { return node('regexp', { namespace, name }); }
  / namespace:Namespace? name:(Glob / Quoted) { return node('glob', { namespace, name }); }
Namespace = @(Name / "*") Colon _

Or = parts:And|1.., _ OR _| { return joined('or', parts); }
And = parts:Not|1.., _ AND _| { return joined('and', parts); }
Not = nots:(("!" / NOT !Operand) _)* test:Test { return nots.length % 2 ? { kind: 'not', test } : test; }
// What shows that the `not` before it is a key.
Operand = _ (Operator / "[" / (PRESENT / IN) !NameChar)

Test
  = "(" _ @Or _ ")"
  / EXISTS _ Quoted { error('"exists" with a JSON path is not supported. Write a test such as: key["member"] present'); }
  / subject:Subject _ test:Predicate { return term(node('test', { subject, ...test })); }
  / value:Constant _ negated:Negation IN _ subject:Subject { return term(node('test', { subject, op: 'has', value, negated })); }

Predicate
  = op:Operator _ value:Constant { return { op, value, negated: false }; }
  / negated:Negation PRESENT { return { op: 'present', negated }; }
  / IS _ negated:Negation NULL { return { op: 'null', negated }; }
  / negated:Negation LIKE _ value:Constant { return { op: 'like', value, negated }; }
  / negated:Negation IN _ "(" _ values:Constant|1.., _ "," _| _ ")" { return { op: 'set', values, negated }; }
  / negated:Negation IN _ low:Constant Colon _ high:Constant { return { op: 'range', low, high, negated }; }
Negation = not:(NOT _)? { return not !== null; }
Operator "a comparison such as =" = "==" / "=" / "!==" / "!=" / "<>" / "<=" / "<" / ">=" / ">" / "~*" / "~" / "!~*" / "!~"

Subject
  = LEN _ "(" _ key:Key steps:Subscript* _ ")" { return node('length', { key, steps }); }
  / key:Key steps:Subscript* { return node('value', { key, steps }); }
Subscript
  = _ "[" _ @(
      quantifier:$(ANY / ALL) { return { quantifier }; }
    / index:Integer { return { index }; }
    / member:String { return { member }; }
  ) _ "]"
Key "a key"
  = name:$([A-Za-z_] [A-Za-z0-9_]* ("." [A-Za-z0-9_]+)*) { return node('key', { name, isQuoted: false }); }
  / "`" name:$([^`] / "``")+ "`" { return node('key', { name: name.replaceAll('``', '`'), isQuoted: true }); }

Constant = Time / String / Bare
Time = kind:$(DATETIME / DATE) _ "(" _ args:(String / Moment)|1..2, _ "," _| _ ")" { return node(kind, { args }); }
Moment "a date" = text:$([A-Za-z0-9$_.:+-]+ (" "+ [0-9.:+Z-]+)?) { return node('bare', { text }); }
Bare "a value"
  = text:$([+-]? ([0-9]+ "."? [0-9]* / "." [0-9]+) ([eE] [+-]? [0-9]+)? !BareChar / BareChar+) { return { kind: 'bare', text, span: span() }; }
BareChar = [A-Za-z0-9$@_.-]

String = text:StringBody { return node('string', { text }); }
Quoted = text:StringBody { return text.replace(/\\(.)/gs, (all, sign) => (/["']/.test(sign) ? sign : all)); }
StringBody "text in quotes"
  = '"' @$([^"\\]+ / "\\" .)* '"'
  / "'" @$([^'\\]+ / "\\" .)* "'"
  / [“”] @$([^“”\\]+ / "\\" .)* [“”]
  / [‘’] @$([^‘’\\]+ / "\\" .)* [‘’]
  / ["'“”‘’] { error('This quote is not closed. Add the closing one.'); }

Integer "a whole number" = digits:$([+-]? [0-9]+) { return Number(digits); }
Word = text:Name { return node('bare', { text }); }
Name "a name" = $NameChar+
NameChar = [A-Za-z0-9_./-]
Glob "a name" = $[A-Za-z0-9_./*%?-]+
Identifier "a name" = $([A-Za-z_] [A-Za-z0-9_]*)
_ "space" = &{ return skipSpace(); }

// MetaCat needs no space after a keyword. Such text is read in a second pass, if the first one fails.
End = ![A-Za-z0-9_.] / &{ return options.isGlued; }

ALL '"all"' = "all" End
ANCESTORS '"ancestors"' = "ancestors" End
AND '"and"' = "and" End
ANY '"any"' = "any" End
ASC '"asc"' = "asc" End
BY '"by"' = "by" End
CHILDREN '"children"' = "children" End
DATASETS '"datasets"' = "datasets" End
DATE "a value" = "date" End
DATETIME "a value" = "datetime" End
DESC '"desc"' = "desc" End
DESCENDANTS '"descendants"' = "descendants" End
EXISTS "a key" = "exists" End
FID '"fids"' = "fid" !"s" End
FIDS '"fids"' = "fids" End
FILE '"files"' = "file" !"s" End
FILES '"files"' = "files" End
FILTER '"filter"' = "filter" End
FROM '"from"' = "from" End
HAVING '"having"' = "having" End
IN '"in"' = "in" End
IS '"is null"' = "is" End
JOIN '"join"' = "join" End
LEN "a key" = "len" End
LIKE '"like"' = "like" End
LIMIT '"limit"' = "limit" End
MATCHING '"matching"' = "matching" End
NOT '"not"' = "not" End
NULL '"null"' = "null" End
OR '"or"' = "or" !"der" End
ORDER '"order by"' = "order" End
ORDERED '"ordered"' = "ordered" End
PARENTS '"parents"' = "parents" End
PRESENT '"present"' = "present" End
QUERIES '"queries"' = "queries" End
QUERY '"query"' = "query" End
RECURSIVELY '"recursively"' = "recursively" End
REGEXP '"regexp"' = "regexp" End
SELECTED '"selected"' = "selected" End
SKIP '"skip"' = "skip" End
SUBSETS '"subsets"' = "subsets" End
UNION '"union"' = "union" End
WHERE '"where"' = "where" End
WITH '"with"' = "with" End
