//! Whether a query keeps only some of its rows, by `LIMIT`, `OFFSET` or `FETCH`.
//!
//! An item that such a query leaves out may well exist, so its absence must not be taken for gone.

use sqlparser::ast::{Expr, LimitClause, Query, Select, SetExpr, TableFactor, Visit};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::dialect::Dialect;
use super::parse::with_tree;
use super::walk::{QueryNode, any_node};

pub fn cuts_rows(tokens: &[TokenWithSpan], dialect: Dialect) -> bool {
    if !tokens.iter().any(is_limit_word) {
        return false;
    }
    with_tree(tokens, dialect, |query| is_cut(query, &[])).unwrap_or_else(|| may_cut_rows(tokens))
}

fn is_limit_word(token: &TokenWithSpan) -> bool {
    let Token::Word(word) = &token.token else {
        return false;
    };
    matches!(
        word.keyword,
        Keyword::LIMIT | Keyword::OFFSET | Keyword::FETCH
    )
}

/// For a query that cannot be parsed, every such word counts but that of a `(... LIMIT 1)`.
fn may_cut_rows(tokens: &[TokenWithSpan]) -> bool {
    let picks_one = |at: usize| match &tokens[at + 1..] {
        [count, closing, ..] => count.token.to_string() == "1" && closing.token == Token::RParen,
        _ => false,
    };
    (0..tokens.len()).any(|at| is_limit_word(&tokens[at]) && !picks_one(at))
}

/// A query of a `WITH`, and its name.
type NamedQuery<'a> = (&'a str, &'a Query);

/// Whether the items come from a limited query, or are chosen by one.
fn is_cut<'a>(query: &'a Query, outer: &[NamedQuery<'a>]) -> bool {
    if has_limit(query) {
        return true;
    }
    let mut named = outer.to_vec();
    for table in query.with.iter().flat_map(|with| &with.cte_tables) {
        if !is_one_row(&table.query) && is_cut(&table.query, &[]) {
            return true;
        }
        named.push((&table.alias.name.value, &table.query));
    }
    body_is_cut(&query.body, &named)
}

fn body_is_cut<'a>(body: &'a SetExpr, named: &[NamedQuery<'a>]) -> bool {
    match body {
        SetExpr::Select(select) => select_is_cut(select, named),
        SetExpr::Query(query) => is_cut(query, named),
        SetExpr::SetOperation { left, right, .. } => {
            body_is_cut(left, named) || body_is_cut(right, named)
        }
        _ => false,
    }
}

/// A limit among the selected columns only shapes a value, so those are not looked at.
fn select_is_cut<'a>(select: &'a Select, named: &[NamedQuery<'a>]) -> bool {
    let conditions = [&select.selection, &select.having];
    if limits_several_rows(&select.from) || conditions.into_iter().any(limits_several_rows) {
        return true;
    }
    // Even one row is a cut where it is the item, and not something joined to the item.
    match select.from.first().map(|first| &first.relation) {
        Some(TableFactor::Derived { subquery, .. }) => is_cut(subquery, named),
        Some(TableFactor::Table { name, .. }) => {
            let name = name.0.last().and_then(|part| part.as_ident());
            let is_it =
                |(own, _): &NamedQuery| name.is_some_and(|n| n.value.eq_ignore_ascii_case(own));
            let found = named.iter().rposition(is_it);
            found.is_some_and(|at| is_cut(named[at].1, &named[..at]))
        }
        _ => false,
    }
}

fn has_limit(query: &Query) -> bool {
    query.limit_clause.is_some() || query.fetch.is_some()
}

fn is_one_row(query: &Query) -> bool {
    let count = match (&query.limit_clause, &query.fetch) {
        (_, Some(fetch)) if fetch.with_ties || fetch.percent => return false,
        (_, Some(fetch)) if fetch.quantity.is_none() => return true,
        (_, Some(fetch)) => fetch.quantity.as_ref(),
        (Some(LimitClause::LimitOffset { limit, .. }), None) => limit.as_ref(),
        (Some(LimitClause::OffsetCommaLimit { limit, .. }), None) => Some(limit),
        (None, None) => None,
    };
    matches!(count, Some(Expr::Value(count)) if count.to_string() == "1")
}

/// Whether it has a limit of several rows that does not apply to each item on its own.
fn limits_several_rows(tree: &impl Visit) -> bool {
    let is_lateral =
        |table: &TableFactor| matches!(table, TableFactor::Derived { lateral: true, .. });
    let mut lateral_depth = 0;
    any_node(tree, |node| {
        match node {
            QueryNode::Table(table) if is_lateral(table) => lateral_depth += 1,
            QueryNode::EndOfTable(table) if is_lateral(table) => lateral_depth -= 1,
            QueryNode::Query(query) => {
                return lateral_depth == 0 && has_limit(query) && !is_one_row(query);
            }
            _ => {}
        }
        false
    })
}
