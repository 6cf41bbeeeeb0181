//! The way from a changed row to the keys that depend on it, along the query's own joins.
//!
//! The way never reads the changed table, so it serves for a row that is gone. It leaves out the
//! query's other conditions, so it may find more keys than changed, never fewer. A table on the
//! way may have changed too, but it is nearer to the key, and its own change finds the rest.

use std::collections::{BTreeSet, VecDeque};
use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Ident, visit_expressions_mut};
use sqlparser::parser::{Parser, ParserOptions};

use super::declared::{DeclaredColumn, DeclaredTables};
use super::dialect::{Dialect, TableName};
use super::key_query::{JoinStep, KeyQuery};
use super::walk::{QueryNode, any_node};

/// A key that one of these makes depends on more than one row.
const AGGREGATES: [&str; 10] = [
    "min",
    "max",
    "sum",
    "avg",
    "count",
    "any_value",
    "group_concat",
    "string_agg",
    "array_agg",
    "mode",
];

/// A column of one of the places where the query reads a table.
#[derive(Clone, PartialEq)]
pub struct TracedColumn {
    pub relation: usize,
    pub name: String,
}

impl TracedColumn {
    pub fn is(&self, other: &TracedColumn) -> bool {
        self.relation == other.relation && self.name.eq_ignore_ascii_case(&other.name)
    }

    fn sql(&self, dialect: Dialect) -> String {
        format!("{}.{}", alias(self.relation), dialect.quote(&self.name))
    }
}

fn alias(relation: usize) -> String {
    format!("t{relation}")
}

/// One way to select a field of the key.
pub struct FieldSource {
    sql: String,
    columns: Vec<TracedColumn>,
}

impl FieldSource {
    pub fn column(column: &TracedColumn, dialect: Dialect) -> FieldSource {
        FieldSource {
            sql: column.sql(dialect),
            columns: vec![column.clone()],
        }
    }

    /// `None` unless it is made of nothing but columns that `trace` knows, from one row of each.
    pub fn computed(
        expression: &str,
        dialect: Dialect,
        trace: impl Fn(&Expr) -> Option<TracedColumn>,
    ) -> Option<FieldSource> {
        let parser =
            Parser::new(dialect.grammar()).with_options(ParserOptions::new().with_unescape(false));
        let mut expression = parser.try_with_sql(expression).ok()?.parse_expr().ok()?;
        if any_node(&expression, |node| matches!(node, QueryNode::Query(_))) {
            return None;
        }
        let mut columns = Vec::new();
        let visited = visit_expressions_mut(&mut expression, |part| {
            match part {
                Expr::Identifier(_) | Expr::CompoundIdentifier(_) => {
                    let Some(column) = trace(part) else {
                        return ControlFlow::Break(());
                    };
                    *part = Expr::Identifier(Ident::new(column.sql(dialect)));
                    columns.push(column);
                }
                Expr::Function(function) => {
                    let name = function.name.to_string().to_lowercase();
                    if function.over.is_some() || AGGREGATES.contains(&name.as_str()) {
                        return ControlFlow::Break(());
                    }
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        (visited.is_continue() && !columns.is_empty()).then(|| FieldSource {
            sql: expression.to_string(),
            columns,
        })
    }
}

pub struct JoinGraph<'a> {
    pub dialect: Dialect,
    pub declared: &'a DeclaredTables,
    /// For each relation. `None` for a subquery or a function.
    pub tables: Vec<Option<&'a TableName>>,
    /// A row of the first column's relation counts only beside a row whose second column is equal.
    pub links: Vec<[TracedColumn; 2]>,
    /// For each of the key's fields, the ways to select it.
    pub fields: Vec<Vec<FieldSource>>,
}

/// The way from one relation to the key.
struct Way<'g> {
    /// Each relation that is joined, after the one that it is joined to.
    steps: Vec<(usize, usize)>,
    fields: Vec<&'g FieldSource>,
}

impl JoinGraph<'_> {
    /// One for each relation, where there is a way.
    pub fn key_queries(&self) -> Vec<Option<KeyQuery>> {
        let relations = 0..self.tables.len();
        let ways: Vec<Option<Way>> = relations.clone().map(|start| self.way(start)).collect();
        let of_relation = |start: usize| {
            let way = ways[start]
                .as_ref()
                .filter(|_| !is_circular(start, &ways))?;
            self.key_query(start, way)
        };
        relations.map(of_relation).collect()
    }

    fn way(&self, start: usize) -> Option<Way<'_>> {
        // Each relation that can be reached, nearest first, with the one before it.
        let mut reached = vec![(start, start)];
        let mut next = VecDeque::from([start]);
        while let Some(relation) = next.pop_front() {
            for [_, to] in self
                .links
                .iter()
                .filter(|link| link[0].relation == relation)
            {
                if reached.iter().all(|(_, other)| *other != to.relation) {
                    reached.push((relation, to.relation));
                    next.push_back(to.relation);
                }
            }
        }
        let rank = |column: &TracedColumn| {
            let mut steps = reached.iter();
            steps.position(|(_, relation)| *relation == column.relation)
        };
        let farthest = |source: &FieldSource| {
            let mut ranks = source.columns.iter().map(rank);
            ranks.try_fold(0, |most, rank| Some(rank?.max(most)))
        };
        let mut fields = Vec::new();
        for sources in &self.fields {
            let usable = sources.iter().filter_map(|one| Some((farthest(one)?, one)));
            fields.push(usable.min_by_key(|(rank, _)| *rank)?.1);
        }
        let columns = fields.iter().flat_map(|source| &source.columns);
        let mut needed: BTreeSet<usize> = columns.map(|column| column.relation).collect();
        for (before, relation) in reached.iter().rev() {
            if needed.contains(relation) {
                needed.insert(*before);
            }
        }
        reached.retain(|(_, relation)| *relation != start && needed.contains(relation));
        Some(Way {
            steps: reached,
            fields,
        })
    }

    fn key_query(&self, start: usize, way: &Way) -> Option<KeyQuery> {
        let mut query = KeyQuery {
            given: Vec::new(),
            alias: alias(start),
            fields: way.fields.iter().map(|source| source.sql.clone()).collect(),
            joins: String::new(),
            through: Vec::new(),
        };
        let mut read: Vec<&TracedColumn> = way.fields.iter().flat_map(|one| &one.columns).collect();
        for (before, relation) in &way.steps {
            let table = self.tables[*relation]?;
            let is_step = |[from, to]: &&[TracedColumn; 2]| {
                (from.relation, to.relation) == (*before, *relation)
            };
            let links: Vec<&[TracedColumn; 2]> = self.links.iter().filter(is_step).collect();
            let mut conditions = Vec::new();
            for [from, to] in &links {
                let (from, to) = (self.sql(from)?, self.sql(to)?);
                conditions.push(format!("{to} = {from}"));
            }
            query.joins += &format!(
                " JOIN {} {} ON {}",
                table.quoted(self.dialect),
                alias(*relation),
                conditions.join(" AND ")
            );
            let sought = || links.iter().filter_map(|[_, to]| self.column(to));
            query.through.push(JoinStep {
                table: table.clone(),
                columns: sought().map(|column| column.name.clone()).collect(),
                is_indexed: sought().any(DeclaredColumn::leads_an_index),
            });
            read.extend(links.iter().map(|[from, _]| from));
        }
        for column in read.into_iter().filter(|column| column.relation == start) {
            let column = self.column(column)?;
            if query.given.iter().all(|other| other.name != column.name) {
                query.given.push(column.clone());
            }
        }
        (!query.given.is_empty()).then_some(query)
    }

    fn column(&self, column: &TracedColumn) -> Option<&DeclaredColumn> {
        self.declared
            .column(self.tables[column.relation]?, &column.name)
    }

    /// Under the name that the catalog has for it.
    fn sql(&self, column: &TracedColumn) -> Option<String> {
        let declared = TracedColumn {
            relation: column.relation,
            name: self.column(column)?.name.clone(),
        };
        Some(declared.sql(self.dialect))
    }
}

/// Two tables that each hold a part of the key lead through each other. If one transaction deletes
/// from both, neither finds the key.
fn is_circular(start: usize, ways: &[Option<Way>]) -> bool {
    let mut seen = BTreeSet::new();
    let mut next = vec![start];
    while let Some(relation) = next.pop() {
        let steps = ways[relation].iter().flat_map(|way| &way.steps);
        next.extend(steps.map(|(_, to)| *to).filter(|to| seen.insert(*to)));
    }
    seen.contains(&start)
}
