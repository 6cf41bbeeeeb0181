//! The user's SQL, with holes where a key's fields are bound. No key is ever put into its text.

use super::url::Dialect;
use crate::error::Failure;
use crate::text::{excerpt, list};

#[derive(Clone)]
pub struct Query {
    /// One more than there are holes.
    pieces: Vec<String>,
    /// The key field that each hole takes.
    pub holes: Vec<usize>,
    /// It keeps only some of its rows, so filtering its result is not filtering its table.
    limited: bool,
}

/// The length of the quoted text, comment, word or single character that starts `rest`.
fn token_length(rest: &str, dialect: Dialect) -> usize {
    let through = |from: usize, end: &str| {
        rest[from..]
            .find(end)
            .map_or(rest.len(), |at| from + at + end.len())
    };
    let word = |c: char| c.is_alphanumeric() || c == '_';
    match rest.as_bytes() {
        [quote @ (b'\'' | b'"' | b'`'), inside @ ..] => {
            let mut escaped = false;
            let closes = |byte: &u8| {
                let closes = !escaped && byte == quote;
                escaped = !escaped && *byte == b'\\' && dialect == Dialect::MySql;
                closes
            };
            inside
                .iter()
                .position(closes)
                .map_or(rest.len(), |at| at + 2)
        }
        [b'-', b'-', ..] => through(2, "\n"),
        [b'#', ..] if dialect == Dialect::MySql => through(1, "\n"),
        [b'/', b'*', ..] => through(2, "*/"),
        [b'$', b'$', ..] if dialect == Dialect::Postgres => through(2, "$$"),
        [b'{', ..] => through(1, "}"),
        _ => match rest.find(|c| !word(c)) {
            Some(0) => rest.chars().next().map_or(1, char::len_utf8),
            end => end.unwrap_or(rest.len()),
        },
    }
}

impl Query {
    pub fn whole(text: &str, dialect: Dialect) -> Result<Query, Failure> {
        Query::parse(text, dialect, None)
    }

    /// `--query-one`, which names the key's `fields` in braces.
    pub fn one(text: &str, dialect: Dialect, fields: &[String]) -> Result<Query, Failure> {
        let query = Query::parse(text, dialect, Some(fields))?;
        if query.holes.is_empty() {
            let field = fields.first().map_or("id", String::as_str);
            return Err(Failure::usage("--query-one does not use the key")
                .fix(format!("add: where {field} = {{{field}}}")));
        }
        Ok(query)
    }

    fn parse(
        mut rest: &str,
        dialect: Dialect,
        fields: Option<&[String]>,
    ) -> Result<Query, Failure> {
        let mut query = Query {
            pieces: Vec::new(),
            holes: Vec::new(),
            limited: false,
        };
        let (mut piece, mut depth, mut ended) = (String::new(), 0usize, false);
        while !rest.is_empty() {
            let token;
            (token, rest) = rest.split_at(token_length(rest, dialect));
            let idle = token.trim().is_empty()
                || ["--", "/*", "#"]
                    .iter()
                    .any(|start| token.starts_with(start));
            if ended && !idle && token != ";" {
                return Err(Failure::usage("the query holds more than one statement")
                    .fix("give one SELECT"));
            }
            match token.to_ascii_lowercase().as_str() {
                ";" => ended = true,
                "(" => depth += 1,
                ")" => depth = depth.saturating_sub(1),
                // A nested `limit 1` picks a value, not the rows.
                "limit"
                    if depth > 0
                        && rest
                            .trim_start()
                            .strip_prefix('1')
                            .is_some_and(|tail| tail.trim_start().starts_with(')')) => {}
                "limit" => query.limited = true,
                "offset" | "fetch" if depth == 0 && dialect == Dialect::Postgres => {
                    query.limited = true
                }
                _ => {}
            }
            let name = token
                .trim_matches('\'')
                .strip_prefix('{')
                .and_then(|name| name.strip_suffix('}'));
            let hole = name.zip(fields).and_then(|(name, fields)| {
                fields
                    .iter()
                    .position(|f| f.eq_ignore_ascii_case(name.trim()))
            });
            match (hole, fields) {
                (Some(field), _) => {
                    query.pieces.push(std::mem::take(&mut piece));
                    query.holes.push(field);
                }
                (None, Some(fields)) if token.starts_with('{') => {
                    return Err(Failure::usage(format!(
                        "--query-one uses {}, which --key does not have",
                        excerpt(token, 40)
                    ))
                    .fix(format!("the key's fields are {}", list(fields))));
                }
                _ if ended => {}
                _ => piece += token,
            }
        }
        // Ends a trailing comment, so that more can follow.
        query.pieces.push(piece + "\n");
        Ok(query)
    }

    /// Only the rows whose `columns` equal the key's fields. Every supported database moves such a
    /// condition inside the subquery, where it can use an index.
    pub fn narrowed(&self, columns: &[&str], dialect: Dialect) -> Query {
        let quote = if dialect == Dialect::MySql { "`" } else { "\"" };
        let mut pieces = vec![format!(
            "SELECT * FROM ({}) AS cachectl_rows WHERE ",
            self.text(|_| String::new())
        )];
        for (index, column) in columns.iter().enumerate() {
            let and = if index > 0 { " AND " } else { "" };
            let name = column.replace(quote, &quote.repeat(2));
            pieces[index] += &format!("{and}{quote}{name}{quote} = ");
            pieces.push(String::new());
        }
        Query {
            pieces,
            holes: (0..columns.len()).collect(),
            limited: false,
        }
    }

    pub fn is_limited(&self) -> bool {
        self.limited
    }

    /// The SQL, with `hole` giving the dialect's way to refer to the value in each position.
    pub fn text(&self, hole: impl Fn(usize) -> String) -> String {
        let rest = self.pieces[1..]
            .iter()
            .enumerate()
            .map(|(position, piece)| hole(position) + piece);
        [self.pieces[0].clone()].into_iter().chain(rest).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_found_outside_strings_and_comments() {
        let text = "select '{a}; limit' from t where id = {ID} or id = '{id}'; -- {b}";
        let query = Query::one(text, Dialect::Postgres, &["id".to_owned()]).unwrap();
        assert_eq!(
            query.text(|at| format!("${at}")),
            "select '{a}; limit' from t where id = $0 or id = $1\n"
        );
        assert!(!query.is_limited());
    }

    #[test]
    fn a_limit_on_the_rows_is_noticed() {
        let limited = |text| Query::whole(text, Dialect::MySql).unwrap().is_limited();
        assert!(limited("select * from t order by sold desc LIMIT 1000"));
        assert!(limited("select * from (select * from t limit 10) x"));
        assert!(!limited("select (select a from u limit 1), `limit` from t"));
    }
}
