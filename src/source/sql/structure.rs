//! What a query's text shows: its `SELECT`s, the tables in each, and the equalities among them.

use std::ops::Range;

use sqlparser::ast::{
    BinaryOperator, Distinct, Expr, GroupByExpr, Ident, InTarget, JoinConstraint, JoinOperator,
    ObjectName, Query, Select, SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableFactor,
    TableWithJoins,
};

use super::dialect::{Dialect, TableName};
use super::walk::{QueryNode, any_node, each_node};

#[derive(Default)]
pub struct QueryStructure {
    pub relations: Vec<Relation>,
    pub selects: Vec<SelectPart>,
    pub equalities: Vec<Equality>,
    /// The select that gives the query's rows. A `UNION` has none.
    pub outermost: Option<usize>,
}

/// Anything in a `FROM`.
pub struct Relation {
    /// None for a subquery or a function.
    pub table: Option<TableName>,
    pub alias: String,
    /// An outer join may give rows that have none of its.
    pub is_optional: bool,
}

pub struct SelectPart {
    pub relations: Range<usize>,
    /// The select that it stands in.
    pub around: Option<usize>,
    /// The relation whose rows it gives, if each is made only of rows that have its plain columns.
    pub stands_as: Option<usize>,
    pub columns: Vec<SelectedColumn>,
}

pub enum SelectedColumn {
    Named {
        name: String,
        /// As text, since copying sqlparser's tree takes a tenth of this program's code.
        expression: String,
        /// If the expression is just a column.
        column: Option<Reference>,
    },
    /// A `*`, with the name before it.
    All(Option<String>),
}

/// A column as the query spells it.
#[derive(Clone)]
pub struct Reference {
    pub select: usize,
    /// The relations of that select in which it is looked for first.
    pub scope: Range<usize>,
    pub qualifier: Option<String>,
    pub name: String,
}

pub struct Equality {
    /// The relations whose rows count only where it holds.
    pub binds: Range<usize>,
    pub sides: [Reference; 2],
}

/// One query of a `WITH`.
struct NamedQuery {
    name: String,
    body: *const Query,
    /// Before the end of its body, its name is still a table's, unless it is recursive.
    is_in_force: bool,
}

enum SubqueryUse {
    Outermost,
    Relation(usize),
    /// After `IN`, with the column before that.
    In(Reference),
}

struct Tracer {
    dialect: Dialect,
    found: QueryStructure,
    /// Those of the queries around the place that is being visited.
    named_queries: Vec<NamedQuery>,
    /// The same for selects.
    open_selects: Vec<usize>,
    /// Selects that are still to be visited.
    expected: Vec<(*const Select, SubqueryUse)>,
}

impl QueryStructure {
    pub fn of(query: &Query, dialect: Dialect) -> QueryStructure {
        let mut tracer = Tracer {
            dialect,
            found: QueryStructure::default(),
            named_queries: Vec::new(),
            open_selects: Vec::new(),
            expected: Vec::new(),
        };
        if let SetExpr::Select(select) = &*query.body {
            tracer.expected.push((&**select, SubqueryUse::Outermost));
        }
        each_node(query, |node| match node {
            QueryNode::Query(query) => tracer.enter_query(query),
            QueryNode::EndOfQuery(query) => tracer.leave_query(query),
            QueryNode::Select(select) => tracer.enter_select(select),
            QueryNode::EndOfSelect => _ = tracer.open_selects.pop(),
            _ => {}
        });
        tracer.found
    }
}

impl Reference {
    /// `None` unless the expression is just a column.
    pub fn of(
        expression: &Expr,
        select: usize,
        scope: &Range<usize>,
        dialect: Dialect,
    ) -> Option<Reference> {
        let (qualifier, name) = match expression {
            Expr::Identifier(name) => (None, name),
            Expr::CompoundIdentifier(parts) => (parts.iter().nth_back(1), parts.last()?),
            _ => return None,
        };
        Some(Reference {
            select,
            scope: scope.clone(),
            qualifier: qualifier.map(|qualifier| name_of(qualifier, dialect)),
            name: name_of(name, dialect),
        })
    }
}

/// As the database reads it.
fn name_of(ident: &Ident, dialect: Dialect) -> String {
    match ident.quote_style {
        Some(quote) => ident
            .value
            .replace(&format!("{quote}{quote}"), &quote.to_string()),
        None if dialect == Dialect::Postgres => ident.value.to_ascii_lowercase(),
        None => ident.value.clone(),
    }
}

/// Whether a row that it reads can change only result rows that have that row's plain columns.
/// A limit, a window or a total lets it change others.
fn keeps_rows_apart(query: &Query, select: &Select) -> bool {
    let mixes_rows = |node: QueryNode| match node {
        QueryNode::Expression(Expr::Function(function)) => function.over.is_some(),
        QueryNode::Expression(Expr::Rollup(_) | Expr::Cube(_) | Expr::GroupingSets(_)) => true,
        _ => false,
    };
    query.limit_clause.is_none()
        && query.fetch.is_none()
        && !matches!(select.distinct, Some(Distinct::On(_)))
        && matches!(&select.group_by, GroupByExpr::Expressions(_, totals) if totals.is_empty())
        && !any_node(select, mixes_rows)
}

impl Tracer {
    fn enter_query(&mut self, query: &Query) {
        if let Some(with) = &query.with {
            for named in &with.cte_tables {
                self.named_queries.push(NamedQuery {
                    name: self.name(&named.alias.name),
                    body: &*named.query,
                    is_in_force: with.recursive || self.dialect == Dialect::Sqlite,
                });
            }
        }
    }

    fn leave_query(&mut self, query: &Query) {
        let own = query.with.as_ref().map_or(0, |with| with.cte_tables.len());
        self.named_queries.truncate(self.named_queries.len() - own);
        for named in &mut self.named_queries {
            named.is_in_force |= std::ptr::eq(named.body, query);
        }
    }

    fn enter_select(&mut self, select: &Select) {
        let start = self.found.relations.len();
        let mut joins = Vec::new();
        for tables in &select.from {
            self.add_tables(tables, &mut joins);
        }
        let scope = start..self.found.relations.len();
        for (operator, joined) in joins {
            self.add_join(operator, joined, &scope);
        }
        if let Some(condition) = &select.selection {
            self.add_equalities(condition, &scope, &scope);
        }
        let columns = select
            .projection
            .iter()
            .filter_map(|item| self.selected(item, &scope));
        let mut part = SelectPart {
            relations: scope.clone(),
            around: self.open_selects.last().copied(),
            stands_as: None,
            columns: columns.collect(),
        };
        let number = self.found.selects.len();
        let expected = self
            .expected
            .iter()
            .position(|(one, _)| std::ptr::eq(*one, select));
        match expected.map(|index| self.expected.swap_remove(index).1) {
            Some(SubqueryUse::Outermost) => self.found.outermost = Some(number),
            Some(SubqueryUse::Relation(relation)) => part.stands_as = Some(relation),
            Some(SubqueryUse::In(sought)) => {
                if let [
                    SelectedColumn::Named {
                        column: Some(listed),
                        ..
                    },
                ] = &part.columns[..]
                {
                    self.found.equalities.push(Equality {
                        binds: scope,
                        sides: [sought, listed.clone()],
                    });
                }
            }
            None => {}
        }
        self.found.selects.push(part);
        self.open_selects.push(number);
    }

    fn name(&self, ident: &Ident) -> String {
        name_of(ident, self.dialect)
    }

    fn table_name(&self, name: &ObjectName) -> TableName {
        let mut parts = name.0.iter().rev().filter_map(|part| part.as_ident());
        TableName {
            name: parts.next().map(|part| self.name(part)).unwrap_or_default(),
            schema: parts.next().map(|part| self.name(part)),
        }
    }

    /// In the select that is being added.
    fn reference(&self, expression: &Expr, scope: &Range<usize>) -> Option<Reference> {
        Reference::of(expression, self.found.selects.len(), scope, self.dialect)
    }

    fn expect(&mut self, subquery: &Query, its_use: SubqueryUse) {
        if let SetExpr::Select(select) = &*subquery.body
            && keeps_rows_apart(subquery, select)
        {
            self.expected.push((&**select, its_use));
        }
    }

    fn selected(&self, item: &SelectItem, scope: &Range<usize>) -> Option<SelectedColumn> {
        let named = |name, expression: &Expr| SelectedColumn::Named {
            name,
            expression: expression.to_string(),
            column: self.reference(expression, scope),
        };
        Some(match item {
            SelectItem::ExprWithAlias { expr, alias } => named(self.name(alias), expr),
            SelectItem::UnnamedExpr(expr) => named(self.reference(expr, scope)?.name, expr),
            SelectItem::Wildcard(_) => SelectedColumn::All(None),
            SelectItem::QualifiedWildcard(SelectItemQualifiedWildcardKind::ObjectName(name), _) => {
                SelectedColumn::All(Some(self.table_name(name).name))
            }
            _ => return None,
        })
    }

    /// Gathers each join with the relations that it brings in.
    fn add_tables<'q>(
        &mut self,
        tables: &'q TableWithJoins,
        joins: &mut Vec<(&'q JoinOperator, Range<usize>)>,
    ) {
        self.add_factor(&tables.relation);
        for join in &tables.joins {
            let start = self.found.relations.len();
            self.add_factor(&join.relation);
            joins.push((&join.join_operator, start..self.found.relations.len()));
        }
    }

    fn add_factor(&mut self, factor: &TableFactor) {
        let relation = match factor {
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => {
                let start = self.found.relations.len();
                self.add_tables(table_with_joins, &mut Vec::new());
                return self.make_optional(start..self.found.relations.len());
            }
            TableFactor::Table {
                name,
                alias,
                args: None,
                ..
            } => {
                let table = self.table_name(name);
                let alias = alias.as_ref().map(|alias| self.name(&alias.name));
                let is_it = |named: &NamedQuery| named.is_in_force && named.name == table.name;
                let is_subquery = table.schema.is_none() && self.named_queries.iter().any(is_it);
                let is_dummy =
                    self.dialect == Dialect::MySql && table.name.eq_ignore_ascii_case("dual");
                Relation {
                    alias: alias.unwrap_or_else(|| table.name.clone()),
                    table: (!is_subquery && !is_dummy).then_some(table),
                    is_optional: false,
                }
            }
            TableFactor::Derived {
                alias: Some(alias),
                subquery,
                ..
            } => {
                if alias.columns.is_empty() {
                    self.expect(subquery, SubqueryUse::Relation(self.found.relations.len()));
                }
                Relation {
                    table: None,
                    alias: self.name(&alias.name),
                    is_optional: false,
                }
            }
            _ => Relation {
                table: None,
                alias: String::new(),
                is_optional: false,
            },
        };
        self.found.relations.push(relation);
    }

    fn make_optional(&mut self, relations: Range<usize>) {
        for relation in &mut self.found.relations[relations] {
            relation.is_optional = true;
        }
    }

    fn add_join(&mut self, operator: &JoinOperator, joined: Range<usize>, scope: &Range<usize>) {
        use JoinOperator::*;
        let (constraint, binds) = match operator {
            Join(constraint) | Inner(constraint) | StraightJoin(constraint) => {
                (constraint, scope.start..joined.end)
            }
            Left(constraint) | LeftOuter(constraint) => {
                self.make_optional(joined.clone());
                (constraint, joined.clone())
            }
            CrossJoin(_) => return,
            _ => return self.make_optional(scope.start..joined.end),
        };
        match constraint {
            JoinConstraint::On(condition) => self.add_equalities(condition, &binds, scope),
            JoinConstraint::Using(names) => {
                for name in names {
                    let side = |scope: Range<usize>| Reference {
                        select: self.found.selects.len(),
                        scope,
                        qualifier: None,
                        name: self.table_name(name).name,
                    };
                    let sides = [side(scope.start..joined.start), side(joined.clone())];
                    let binds = binds.clone();
                    self.found.equalities.push(Equality { binds, sides });
                }
            }
            _ => {}
        }
    }

    /// Those that hold whenever the whole condition does.
    fn add_equalities(&mut self, condition: &Expr, binds: &Range<usize>, scope: &Range<usize>) {
        match condition {
            Expr::Nested(inner) => self.add_equalities(inner, binds, scope),
            Expr::BinaryOp { left, op, right } if *op == BinaryOperator::And => {
                self.add_equalities(left, binds, scope);
                self.add_equalities(right, binds, scope);
            }
            Expr::BinaryOp { left, op, right } if *op == BinaryOperator::Eq => {
                if let Some(left) = self.reference(left, scope)
                    && let Some(right) = self.reference(right, scope)
                {
                    self.found.equalities.push(Equality {
                        binds: binds.clone(),
                        sides: [left, right],
                    });
                }
            }
            Expr::In {
                expr,
                target: InTarget::Subquery(subquery),
                negated: false,
                ..
            } => {
                if let Some(sought) = self.reference(expr, scope) {
                    self.expect(subquery, SubqueryUse::In(sought));
                }
            }
            _ => {}
        }
    }
}
