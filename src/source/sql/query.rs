//! The user's SQL: one statement, with holes where a key's fields go.
//!
//! The server gets the user's own text. sqlparser only finds places in it, so a query that it
//! cannot read still runs.

use std::ops::Range;

use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::declared::DeclaredTables;
use super::dialect::Dialect;
use super::limits;
use super::lineage::{self, TableUse};
use super::order::{self, KeptOrder};
use super::parse::with_tree;
use super::statement::{Parameter, Statement};
use crate::error::Failure;
use crate::source::shape::Shape;
use crate::text::{excerpt, list};

#[derive(Clone)]
pub struct Query {
    text: String,
    /// Each hole's place in the text, and the key field that it takes.
    holes: Vec<(Range<usize>, usize)>,
    /// It may keep only some of its rows, so filtering its result is not filtering its table.
    limited: bool,
}

impl Query {
    pub fn whole(text: &str, dialect: Dialect) -> Result<Query, Failure> {
        let Ok(tokens) = tokenize(text, dialect) else {
            // The server will say what is wrong with it, if anything is.
            let folded = text.to_lowercase();
            return Ok(Query {
                text: text.trim_end().trim_end_matches(';').to_owned(),
                holes: Vec::new(),
                limited: ["limit", "offset", "fetch"]
                    .iter()
                    .any(|word| folded.contains(word)),
            });
        };
        let (text, tokens) = only_statement(text, &tokens)?;
        Ok(Query {
            text: text.to_owned(),
            holes: Vec::new(),
            limited: limits::cuts_rows(tokens, dialect),
        })
    }

    /// `--query-one`, which names the key's `fields` in braces.
    pub fn one(text: &str, dialect: Dialect, fields: &[String]) -> Result<Query, Failure> {
        let tokens = tokenize(text, dialect).map_err(|error| {
            let reason = excerpt(error.to_string(), 200);
            Failure::usage(format!("--query-one cannot be read: {reason}")).fix("fix the query")
        })?;
        let (text, tokens) = only_statement(text, &tokens)?;
        let holes = holes(text, tokens, fields)?;
        if holes.is_empty() {
            let field = fields.first().map_or("id", String::as_str);
            return Err(Failure::usage("--query-one does not use the key")
                .fix(format!("add: where {field} = {{{field}}}")));
        }
        Ok(Query {
            text: text.to_owned(),
            holes,
            limited: false,
        })
    }

    /// The tables that it reads, as far as it can be parsed.
    pub fn readings(
        &self,
        dialect: Dialect,
        shape: &Shape,
        declared: &DeclaredTables,
    ) -> Vec<TableUse> {
        let tokens = tokenize(&self.text, dialect).unwrap_or_default();
        with_tree(&tokens, dialect, |query| {
            lineage::readings(query, dialect, shape, declared)
        })
        .unwrap_or_default()
    }

    /// For MySQL. `columns` are the query's own.
    pub fn kept_order(&self, columns: &[&str]) -> Option<KeptOrder> {
        let tokens = tokenize(&self.text, Dialect::MySql).ok()?;
        order::keep(&self.text, &tokens, columns, |at| offset(&self.text, at))
    }

    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub fn is_limited(&self) -> bool {
        self.limited
    }

    /// With what `value` gives for each hole's field.
    pub fn filled(&self, value: impl Fn(usize) -> Parameter) -> Statement {
        let mut statement = Statement::default();
        let mut done = 0;
        for (place, field) in &self.holes {
            statement.push(&self.text[done..place.start]);
            statement.push_value(value(*field));
            done = place.end;
        }
        statement.push(&self.text[done..]);
        // Ends a trailing comment, so that more can follow.
        statement.push("\n");
        statement
    }

    /// For describing, and for running if it has no holes.
    pub fn unfilled(&self) -> Statement {
        self.filled(|_| Parameter::Text(String::new()))
    }
}

/// Without spaces and comments.
fn tokenize(text: &str, dialect: Dialect) -> Result<Vec<TokenWithSpan>, TokenizerError> {
    let mut tokenizer = Tokenizer::new(dialect.grammar(), text).with_unescape(false);
    let mut tokens = tokenizer.tokenize_with_location()?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    Ok(tokens)
}

/// The tokenizer counts lines and characters, from 1.
fn offset(text: &str, location: Location) -> usize {
    let lines_above = (location.line as usize).saturating_sub(1);
    let characters_before = (location.column as usize).saturating_sub(1);
    let lines = text.split_inclusive('\n').take(lines_above);
    let line_start: usize = lines.map(str::len).sum();
    let characters = text[line_start..].chars().take(characters_before);
    line_start + characters.map(char::len_utf8).sum::<usize>()
}

/// Cuts off the closing semicolon.
fn only_statement<'a>(
    text: &'a str,
    tokens: &'a [TokenWithSpan],
) -> Result<(&'a str, &'a [TokenWithSpan]), Failure> {
    let ends = |token: &TokenWithSpan| token.token == Token::SemiColon;
    let Some(end) = tokens.iter().position(ends) else {
        return Ok((text, tokens));
    };
    if !tokens[end..].iter().all(ends) {
        return Err(
            Failure::usage("the query holds more than one statement").fix("give one SELECT")
        );
    }
    let length = offset(text, tokens[end].span.start);
    Ok((&text[..length], &tokens[..end]))
}

/// `{id}`, and `'{id}'` as a whole string.
fn holes(
    text: &str,
    tokens: &[TokenWithSpan],
    fields: &[String],
) -> Result<Vec<(Range<usize>, usize)>, Failure> {
    let field_in = |braced: &str| {
        let name = braced.strip_prefix('{')?.strip_suffix('}')?.trim();
        let mut fields = fields.iter();
        fields.position(|field| field.eq_ignore_ascii_case(name))
    };
    let mut holes = Vec::new();
    let mut tokens = tokens.iter();
    while let Some(token) = tokens.next() {
        match &token.token {
            Token::SingleQuotedString(inside) => {
                if let Some(field) = field_in(inside) {
                    let start = offset(text, token.span.start);
                    holes.push((start..offset(text, token.span.end), field));
                }
            }
            Token::LBrace => {
                let start = offset(text, token.span.start);
                let closing = tokens.find(|token| token.token == Token::RBrace);
                let end = closing.map_or(text.len(), |token| offset(text, token.span.end));
                let braced = text.get(start..end).unwrap_or_default();
                let field = field_in(braced).ok_or_else(|| unknown_hole(braced, fields))?;
                holes.push((start..end, field));
            }
            _ => {}
        }
    }
    Ok(holes)
}

fn unknown_hole(braced: &str, fields: &[String]) -> Failure {
    Failure::usage(format!(
        "--query-one uses {}, which --key does not have",
        excerpt(braced, 40)
    ))
    .fix(format!("the key's fields are {}", list(fields)))
}

#[cfg(test)]
mod tests {
    use super::Dialect::{MySql, Postgres, Sqlite};
    use super::*;

    fn sent(query: Query) -> String {
        query.unfilled().text(|number, _| format!("${number}"))
    }

    #[test]
    fn holes_are_found_outside_strings_and_comments() {
        let text = "select '{a}; 茶'\r\n from t where id = {ID} or id = '{id}'; -- {b}";
        let query = Query::one(text, Postgres, &["id".to_owned()]).unwrap();
        assert_eq!(
            sent(query),
            "select '{a}; 茶'\r\n from t where id = $1 or id = $2\n"
        );
    }

    #[test]
    fn a_semicolon_in_any_kind_of_quote_ends_nothing() {
        for (dialect, text) in [
            (Postgres, r"select E'it\'s; ok', 'a\', ';'"),
            (Postgres, "select $q$a;b$q$, $$;$$, U&'a;b'"),
            (Postgres, "select 1 /* a /* b */ ; c */, 2"),
            (MySql, r#"select 'a\';b', "c\";d", `e;f` # ; g"#),
            (MySql, "select /*! 1, */ 2 /*+ a;b */"),
            (Sqlite, "select [a;b], `c;d`"),
        ] {
            let query = Query::whole(&format!("{text}\n;;"), dialect).unwrap();
            assert_eq!(sent(query), format!("{text}\n\n"));
            assert!(Query::whole(&format!("{text}\n; select 2"), dialect).is_err());
        }
    }

    #[test]
    fn a_limit_on_the_rows_is_noticed() {
        for (dialect, text) in [
            (MySql, "select * from t order by sold desc LIMIT 1000"),
            (MySql, "select * from t fetch first 2 rows only"),
            (MySql, "select * from t offset 2 rows"),
            (MySql, "select * from t /*!50000 limit 5 */"),
            (MySql, "select * from (select * from t limit 1) x"),
            (
                MySql,
                "select * from t join (select id from u limit 9) x using (id)",
            ),
            (
                Postgres,
                "with x as (select * from t fetch first row only) select * from x",
            ),
            (
                Postgres,
                "select * from t where id in (select id from u limit 9)",
            ),
            (
                Postgres,
                "select * from t where id = any (select id from u limit 9)",
            ),
            (
                Postgres,
                "(select * from t offset 5) union all select * from u",
            ),
            (Sqlite, "select * from t no such syntax limit 5"),
        ] {
            assert!(Query::whole(text, dialect).unwrap().is_limited(), "{text}");
        }
    }

    #[test]
    fn a_limit_that_picks_a_value_is_no_limit_on_the_rows() {
        for (dialect, text) in [
            (
                MySql,
                "select (select a from u limit 1), `limit`, offset from t",
            ),
            (
                MySql,
                "select * from t, (select rate from u order by day limit 1) r",
            ),
            (
                MySql,
                "select * from t where day = (select day from u limit 1)",
            ),
            (Postgres, "select id, array(select a from u limit 3) from t"),
            (
                Postgres,
                "select * from t, lateral (select a from u where u.t = t.id limit 3) x",
            ),
            (
                Postgres,
                "with r as (select rate from u limit 1) select * from t, r",
            ),
            (
                Sqlite,
                "select (select a from u limit 1) from t no such syntax",
            ),
        ] {
            assert!(!Query::whole(text, dialect).unwrap().is_limited(), "{text}");
        }
    }

    #[test]
    fn the_longest_and_deepest_queries_that_are_parsed_fit_on_the_stack() {
        let shape = Shape {
            key: crate::key::Template::parse("k:{id}").ok(),
            ..Shape::default()
        };
        let within = |before: &str, inner: &str, after: &str, times| {
            format!("{}{inner}{}", before.repeat(times), after.repeat(times))
        };
        let joined = within("(t join ", "t", " on true)", 18);
        for text in [
            format!("select id, a{} as x from t", "+1".repeat(980)),
            format!("select id{} as id from t", "+0".repeat(980)),
            format!("select id, a{} as x from t", " notnull".repeat(1960)),
            format!("select id, {} as x from t", within("abs(", "a", ")", 18)),
            within("select * from (", "select * from t", ") x", 10),
            format!("select * from {joined}"),
        ] {
            // Only its tree shows that this limit cuts no rows.
            let text = format!("{text} order by (select a from u limit 2)");
            let query = Query::whole(&text, Postgres).unwrap();
            assert!(!query.is_limited(), "{text}");
            let tables = query.readings(Postgres, &shape, &DeclaredTables::default());
            assert!(!tables.is_empty(), "{text}");
        }
    }

    #[test]
    fn a_very_deep_or_long_query_is_judged_by_its_words() {
        let deep = format!("select {}1{} limit 5", "(".repeat(900), ")".repeat(900));
        let long = format!("select 1{} limit 5", "+1".repeat(100_000));
        assert!(Query::whole(&deep, MySql).unwrap().is_limited());
        assert!(Query::whole(&long, MySql).unwrap().is_limited());
    }
}
