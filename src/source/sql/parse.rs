//! Parses a query without ever overflowing the stack.
//!
//! sqlparser builds, walks and prints its tree by recursion. It is compiled without optimization, and
//! so needs over 100 KB of stack for each nested query, and 9 KB for each term of a sum.

use std::{panic, thread};

use sqlparser::ast::{Query, Statement};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::dialect::Dialect;

const MOST_TOKENS: usize = 2000;
const MOST_DEPTH: usize = 24;
/// About three times what a query within those bounds can need. Only the part in use takes memory.
const STACK_BYTES: usize = 64 << 20;

/// What `study` makes of the query's tree. `None` if it cannot be parsed, or is past the bounds.
pub fn with_tree<T: Send>(
    tokens: &[TokenWithSpan],
    dialect: Dialect,
    study: impl FnOnce(&Query) -> T + Send,
) -> Option<T> {
    let work = || parse(tokens, dialect).map(|query| study(&query));
    thread::scope(|scope| {
        let roomy = thread::Builder::new().stack_size(STACK_BYTES);
        let ended = roomy.spawn_scoped(scope, work).ok()?.join();
        ended.unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

fn parse(tokens: &[TokenWithSpan], dialect: Dialect) -> Option<Box<Query>> {
    if tokens.len() > MOST_TOKENS {
        return None;
    }
    let mut parser = Parser::new(dialect.grammar())
        .with_recursion_limit(MOST_DEPTH)
        .with_tokens_with_locations(tokens.to_vec());
    let statement = parser.parse_statement().ok()?;
    match statement {
        Statement::Query(query) if parser.peek_token().token == Token::EOF => Some(query),
        _ => None,
    }
}
