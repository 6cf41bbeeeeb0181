//! Walks a parsed query.
//!
//! The compiler makes a copy of sqlparser's whole traversal for each type of visitor, so all walks
//! share this one.

use std::ops::ControlFlow;

use sqlparser::ast::{Expr, Query, Select, TableFactor, Visit, Visitor};

/// What a walk comes to, in the order of the query's text.
pub enum QueryNode<'q> {
    Query(&'q Query),
    EndOfQuery(&'q Query),
    Select(&'q Select),
    EndOfSelect,
    Table(&'q TableFactor),
    EndOfTable(&'q TableFactor),
    Expression(&'q Expr),
}

/// Whether `is_sought` holds for some node in `tree`. It is not asked again after that.
pub fn any_node(tree: &impl Visit, mut is_sought: impl FnMut(QueryNode) -> bool) -> bool {
    tree.visit(&mut Walker(&mut is_sought)).is_break()
}

pub fn each_node(tree: &impl Visit, mut see: impl FnMut(QueryNode)) {
    any_node(tree, |node| {
        see(node);
        false
    });
}

struct Walker<'w>(&'w mut dyn FnMut(QueryNode) -> bool);

impl Walker<'_> {
    fn see(&mut self, node: QueryNode) -> ControlFlow<()> {
        if (self.0)(node) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl Visitor for Walker<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.see(QueryNode::Query(query))
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        self.see(QueryNode::EndOfQuery(query))
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        self.see(QueryNode::Select(select))
    }

    fn post_visit_select(&mut self, _: &Select) -> ControlFlow<()> {
        self.see(QueryNode::EndOfSelect)
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        self.see(QueryNode::Table(table))
    }

    fn post_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        self.see(QueryNode::EndOfTable(table))
    }

    fn pre_visit_expr(&mut self, expression: &Expr) -> ControlFlow<()> {
        self.see(QueryNode::Expression(expression))
    }
}
