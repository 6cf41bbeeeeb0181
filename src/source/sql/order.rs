//! Takes the ORDER BY out of a MySQL query, so that it can follow a condition put around the query.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::dialect::Dialect;

pub struct LiftedOrder {
    /// The query without its order, and with a further column for each term that was not one.
    pub query: String,
    /// ` ORDER BY ..`, over that query's columns.
    pub clause: String,
}

/// `columns` are the query's own, and `offset` finds a token's place in `text`. `None` if the query
/// has no order.
pub fn lift(
    text: &str,
    tokens: &[TokenWithSpan],
    columns: &[&str],
    offset: impl Fn(Location) -> usize,
) -> Option<LiftedOrder> {
    let mut depth = 0;
    let is_outermost = |token: &&TokenWithSpan| {
        depth -= i32::from(token.token == Token::RParen);
        let is_outermost = depth == 0;
        depth += i32::from(token.token == Token::LParen);
        is_outermost
    };
    let outermost: Vec<&TokenWithSpan> = tokens.iter().filter(is_outermost).collect();
    let order = outermost
        .iter()
        .rposition(|token| is(token, Keyword::ORDER))?;
    let from = outermost[..order]
        .iter()
        .position(|token| is(token, Keyword::FROM));

    let mut added = String::new();
    let mut terms = Vec::new();
    for mut term in outermost
        .get(order + 2..)?
        .split(|token| token.token == Token::Comma)
    {
        let is_descending = is(term.last()?, Keyword::DESC);
        if is_descending || is(term.last()?, Keyword::ASC) {
            term = &term[..term.len() - 1];
        }
        let name = match own_column(term, columns) {
            Some(name) => Dialect::MySql.quote(name),
            None => {
                let expression =
                    &text[offset(term.first()?.span.start)..offset(term.last()?.span.end)];
                let name = format!("cachectl_order_{}", terms.len());
                added += &format!(", {expression} AS {name}");
                name
            }
        };
        terms.push(name + if is_descending { " DESC" } else { "" });
    }
    let end = offset(outermost[order].span.start);
    let end_of_columns = from.map_or(end, |from| offset(outermost[from].span.start));
    Some(LiftedOrder {
        query: format!(
            "{}{added} {}\n",
            &text[..end_of_columns],
            &text[end_of_columns..end]
        ),
        clause: format!(" ORDER BY {}", terms.join(", ")),
    })
}

fn is(token: &TokenWithSpan, keyword: Keyword) -> bool {
    matches!(&token.token, Token::Word(word) if word.keyword == keyword)
}

/// The column that a term names, or gives the position of.
fn own_column<'c>(term: &[&TokenWithSpan], columns: &[&'c str]) -> Option<&'c str> {
    let [only] = term else { return None };
    match &only.token {
        Token::Number(position, _) => columns.get(position.parse::<usize>().ok()?.checked_sub(1)?),
        Token::Word(word) => columns
            .iter()
            .find(|name| name.eq_ignore_ascii_case(&word.value)),
        _ => None,
    }
    .copied()
}
