//! Keeps the order of a MySQL query's rows when a condition is put around it. MySQL and MariaDB
//! ignore the ORDER BY of a subquery, unless that has a LIMIT.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::dialect::Dialect;

/// A further column would change the rows of a query that has one of these.
const MERGING: [Keyword; 5] = [
    Keyword::DISTINCT,
    Keyword::DISTINCTROW,
    Keyword::UNION,
    Keyword::EXCEPT,
    Keyword::INTERSECT,
];

pub struct KeptOrder {
    /// What to take as the subquery.
    pub query: String,
    /// The ` ORDER BY ..` that follows the condition, if any does.
    pub clause: String,
}

/// `columns` are the query's own, and `offset` finds a token's place in `text`. `None` if the query
/// has no order.
pub fn keep(
    text: &str,
    tokens: &[TokenWithSpan],
    columns: &[&str],
    offset: impl Fn(Location) -> usize,
) -> Option<KeptOrder> {
    let mut depth = 0;
    let is_outermost = |token: &&TokenWithSpan| {
        depth -= i32::from(token.token == Token::RParen);
        let is_outermost = depth == 0;
        depth += i32::from(token.token == Token::LParen);
        is_outermost
    };
    let mut outermost: Vec<&TokenWithSpan> = tokens.iter().filter(is_outermost).collect();
    let order = outermost
        .iter()
        .rposition(|token| is(token, Keyword::ORDER));
    let is_in_brackets = tokens.first()?.token == Token::LParen
        && tokens.iter().any(|token| is(token, Keyword::ORDER));
    if order.is_none() && !is_in_brackets {
        return None;
    }
    // A locking read has no use here, and would be in the way.
    let is_locking = |token: &&TokenWithSpan| is(token, Keyword::LOCK) || is(token, Keyword::FOR);
    if let Some(order) = order
        && let Some(locking) = outermost[order..].iter().position(is_locking)
    {
        outermost.truncate(order + locking);
    }
    let text = &text[..offset(outermost.last()?.span.end)];
    let lifted = order.and_then(|order| lift(text, tokens, &outermost, order, columns, &offset));
    // The server then reads all the rows, and not just those of the keys.
    Some(lifted.unwrap_or_else(|| KeptOrder {
        query: format!("{text} LIMIT {}", u64::MAX),
        clause: String::new(),
    }))
}

/// Moves the ORDER BY outside, with a further column for each term that is not one. `None` where
/// that could give other rows.
fn lift(
    text: &str,
    tokens: &[TokenWithSpan],
    outermost: &[&TokenWithSpan],
    order: usize,
    columns: &[&str],
    offset: &impl Fn(Location) -> usize,
) -> Option<KeptOrder> {
    let before = &outermost[..order];
    let from = before.iter().position(|token| is(token, Keyword::FROM))?;
    let is_merging = before
        .iter()
        .any(|token| MERGING.iter().any(|word| is(token, *word)));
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
        let (start, end) = (term.first()?.span.start, term.last()?.span.end);
        let mut inside = tokens
            .iter()
            .filter(|token| (start..end).contains(&token.span.start));
        let name = match own_column(term, columns) {
            Some(name) => Dialect::MySql.quote(name),
            None if is_merging || inside.any(|token| is_alias(token, &outermost[..=from])) => {
                return None;
            }
            None => {
                let name = format!("cachectl_order_{}", terms.len());
                added += &format!(", {} AS {name}", &text[offset(start)..offset(end)]);
                name
            }
        };
        terms.push(name + if is_descending { " DESC" } else { "" });
    }
    let [end_of_columns, end] = [from, order].map(|index| offset(outermost[index].span.start));
    Some(KeptOrder {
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

/// Whether the `list` of columns, which ends with its FROM, gives one of them this name.
fn is_alias(name: &TokenWithSpan, list: &[&TokenWithSpan]) -> bool {
    let Token::Word(name) = &name.token else {
        return false;
    };
    list.windows(3).any(|three| {
        let follows_a_value = !matches!(three[0].token, Token::Comma | Token::Period) && !is(three[0], Keyword::SELECT);
        let is_last = three[2].token == Token::Comma || is(three[2], Keyword::FROM);
        let is_it = matches!(&three[1].token, Token::Word(word) if word.value.eq_ignore_ascii_case(&name.value));
        follows_a_value && is_it && is_last
    })
}

/// The column that a term names, or gives the position of.
fn own_column<'c>(term: &[&TokenWithSpan], columns: &[&'c str]) -> Option<&'c str> {
    let [only] = term else { return None };
    let column = match &only.token {
        Token::Number(position, _) => columns.get(position.parse::<usize>().ok()?.checked_sub(1)?),
        Token::Word(word) => columns
            .iter()
            .find(|name| name.eq_ignore_ascii_case(&word.value)),
        _ => None,
    };
    column.copied()
}
