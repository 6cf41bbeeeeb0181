//! Which tables a query reads, and which of their columns hold the key's fields.
//!
//! A column holds a field if it is selected as that field, or if each row that matters must have
//! it equal to such a column. Whatever is less plain than that is left unknown.
//! For the other tables, `joins` looks for a way to the key along the same equalities.

use std::ops::{ControlFlow, Range};

use sqlparser::ast::{
    BinaryOperator, Expr, Ident, JoinConstraint, JoinOperator, ObjectName, Query, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, TableFactor, TableWithJoins, Visit,
    Visitor,
};

use super::declared::{DeclaredColumn, DeclaredTables};
use super::dialect::{Dialect, TableName};
use super::joins::{FieldSource, JoinGraph, TracedColumn};
use super::key_query::KeyQuery;
use crate::source::shape::Shape;

/// One place where the query reads a table.
pub struct TableUse {
    pub table: TableName,
    /// For each of the key's fields, the names that its column may have. The table has one at most,
    /// unless they are equal.
    pub key_columns: Vec<Vec<String>>,
    /// Columns that are joined to something else than the key.
    pub foreign_columns: Vec<String>,
    /// How to ask the database for the keys that depend on a row.
    pub key_query: Option<KeyQuery>,
}

/// Anything in a `FROM`.
struct Relation {
    /// None for a subquery or a function.
    table: Option<TableName>,
    alias: String,
    /// An outer join may give rows that have none of its.
    is_optional: bool,
}

/// A column as the query spells it, in a `SELECT` that has these relations.
#[derive(Clone)]
struct Reference {
    scope: Range<usize>,
    qualifier: Option<String>,
    name: String,
}

struct Equality {
    /// The relations whose rows count only where it holds.
    binds: Range<usize>,
    sides: [Reference; 2],
}

/// One query of a `WITH`.
struct NamedQuery {
    name: String,
    body: *const Query,
    /// Before the end of its body, its name is still a table's, unless it is recursive.
    is_in_force: bool,
}

struct Tracer<'a> {
    dialect: Dialect,
    declared: &'a DeclaredTables,
    outermost: Option<&'a Select>,
    outermost_scope: Range<usize>,
    /// Those of the queries around the place that is being visited.
    named_queries: Vec<NamedQuery>,
    relations: Vec<Relation>,
    equalities: Vec<Equality>,
}

pub fn readings(
    query: &Query,
    dialect: Dialect,
    shape: &Shape,
    declared: &DeclaredTables,
) -> Vec<TableUse> {
    let mut walk = Tracer {
        dialect,
        declared,
        outermost: match &*query.body {
            SetExpr::Select(select) => Some(select),
            _ => None,
        },
        outermost_scope: 0..0,
        named_queries: Vec::new(),
        relations: Vec::new(),
        equalities: Vec::new(),
    };
    let _ = query.visit(&mut walk);
    let fields = shape.key_fields();
    let holders =
        |is_kept: &dyn Fn(&TracedColumn, &TracedColumn) -> bool| -> Vec<Vec<TracedColumn>> {
            let of_field =
                |field: &String| walk.with_equals(walk.selected_as(field, shape), is_kept);
            fields.iter().map(of_field).collect()
        };
    let foreign_columns = walk.foreign_columns(&holders(&|_, _| true));
    // 5 equals 5.00, but only one of them is in the key.
    let holders = holders(
        &|one, other| match (walk.declared(one), walk.declared(other)) {
            (Some(one), Some(other)) => one.is_spelled_like(other),
            _ => true,
        },
    );
    let mut key_queries = walk.graph(&fields, &holders, shape).key_queries();

    let mut readings = Vec::new();
    for (index, relation) in walk.relations.iter().enumerate() {
        let own = |columns: &Vec<TracedColumn>| -> Vec<String> {
            let own = columns.iter().filter(|column| column.relation == index);
            own.map(|column| column.name.clone()).collect()
        };
        if let Some(table) = relation.table.clone() {
            readings.push(TableUse {
                table,
                key_columns: holders.iter().map(own).collect(),
                foreign_columns: own(&foreign_columns),
                key_query: key_queries[index].take(),
            });
        }
    }
    readings
}

impl Visitor for Tracer<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        if let Some(with) = &query.with {
            for named in &with.cte_tables {
                self.named_queries.push(NamedQuery {
                    name: self.name(&named.alias.name),
                    body: &*named.query,
                    is_in_force: with.recursive || self.dialect == Dialect::Sqlite,
                });
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        let own = query.with.as_ref().map_or(0, |with| with.cte_tables.len());
        self.named_queries.truncate(self.named_queries.len() - own);
        for named in &mut self.named_queries {
            named.is_in_force |= std::ptr::eq(named.body, query);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        let start = self.relations.len();
        let mut joins = Vec::new();
        for tables in &select.from {
            self.add_tables(tables, &mut joins);
        }
        let scope = start..self.relations.len();
        for (operator, joined) in joins {
            self.add_join(operator, joined, &scope);
        }
        if let Some(condition) = &select.selection {
            self.add_equalities(condition, &scope, &scope);
        }
        if self.outermost.is_some_and(|one| std::ptr::eq(one, select)) {
            self.outermost_scope = scope;
        }
        ControlFlow::Continue(())
    }
}

impl Tracer<'_> {
    /// As the database reads it.
    fn name(&self, ident: &Ident) -> String {
        match ident.quote_style {
            Some(quote) => ident
                .value
                .replace(&format!("{quote}{quote}"), &quote.to_string()),
            None if self.dialect == Dialect::Postgres => ident.value.to_ascii_lowercase(),
            None => ident.value.clone(),
        }
    }

    fn table_name(&self, name: &ObjectName) -> TableName {
        let mut parts = name.0.iter().rev().filter_map(|part| part.as_ident());
        TableName {
            name: parts.next().map(|part| self.name(part)).unwrap_or_default(),
            schema: parts.next().map(|part| self.name(part)),
        }
    }

    /// Gathers each join with the relations that it brings in.
    fn add_tables<'q>(
        &mut self,
        tables: &'q TableWithJoins,
        joins: &mut Vec<(&'q JoinOperator, Range<usize>)>,
    ) {
        self.add_factor(&tables.relation);
        for join in &tables.joins {
            let start = self.relations.len();
            self.add_factor(&join.relation);
            joins.push((&join.join_operator, start..self.relations.len()));
        }
    }

    fn add_factor(&mut self, factor: &TableFactor) {
        let relation = match factor {
            TableFactor::NestedJoin {
                table_with_joins, ..
            } => {
                let start = self.relations.len();
                self.add_tables(table_with_joins, &mut Vec::new());
                return self.make_optional(start..self.relations.len());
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
                alias: Some(alias), ..
            } => Relation {
                table: None,
                alias: self.name(&alias.name),
                is_optional: false,
            },
            _ => Relation {
                table: None,
                alias: String::new(),
                is_optional: false,
            },
        };
        self.relations.push(relation);
    }

    fn make_optional(&mut self, relations: Range<usize>) {
        for relation in &mut self.relations[relations] {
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
                        scope,
                        qualifier: None,
                        name: self.table_name(name).name,
                    };
                    let sides = [side(scope.start..joined.start), side(joined.clone())];
                    let binds = binds.clone();
                    self.equalities.push(Equality { binds, sides });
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
                    self.equalities.push(Equality {
                        binds: binds.clone(),
                        sides: [left, right],
                    });
                }
            }
            _ => {}
        }
    }

    fn reference(&self, expression: &Expr, scope: &Range<usize>) -> Option<Reference> {
        let (qualifier, name) = match expression {
            Expr::Identifier(name) => (None, name),
            Expr::CompoundIdentifier(parts) => (parts.iter().nth_back(1), parts.last()?),
            _ => return None,
        };
        Some(Reference {
            scope: scope.clone(),
            qualifier: qualifier.map(|qualifier| self.name(qualifier)),
            name: self.name(name),
        })
    }

    /// A name alone stands for that column of whichever table in its scope has one.
    fn resolve(&self, reference: &Reference) -> Vec<TracedColumn> {
        let mut relations: Vec<usize> = reference.scope.clone().collect();
        if let Some(qualifier) = &reference.qualifier {
            let is_it =
                |index: &usize| self.relations[*index].alias.eq_ignore_ascii_case(qualifier);
            relations.retain(is_it);
            if relations.is_empty() {
                relations = (0..self.relations.len()).filter(is_it).collect();
            }
            if relations.len() > 1 {
                return Vec::new();
            }
        }
        let column = |relation| TracedColumn {
            relation,
            name: reference.name.clone(),
        };
        let mut columns: Vec<TracedColumn> = relations.into_iter().map(column).collect();
        if columns.iter().any(|one| self.declared(one).is_some()) {
            columns.retain(|one| self.declared(one).is_some());
        }
        columns
    }

    fn declared(&self, column: &TracedColumn) -> Option<&DeclaredColumn> {
        let table = self.relations[column.relation].table.as_ref()?;
        self.declared.column(table, &column.name)
    }

    /// The one column that the catalog has for it.
    fn certainly(&self, reference: &Reference) -> Option<TracedColumn> {
        // Several are the columns of a `USING`, and the first is there whenever any is.
        let first = self.resolve(reference).into_iter().next();
        first.filter(|column| self.declared(column).is_some())
    }

    fn selected_as(&self, field: &str, shape: &Shape) -> Vec<TracedColumn> {
        let scope = &self.outermost_scope;
        let is_field = |name: String| shape.find(&[name], field).is_some();
        let among_all = |qualifier: Option<String>| Reference {
            scope: scope.clone(),
            qualifier,
            name: field.to_owned(),
        };
        let mut under_a_star = Vec::new();
        for item in self.outermost.iter().flat_map(|select| &select.projection) {
            match item {
                SelectItem::ExprWithAlias { expr, alias } if is_field(self.name(alias)) => {
                    let reference = self.reference(expr, scope);
                    return reference.map_or(Vec::new(), |reference| self.resolve(&reference));
                }
                SelectItem::UnnamedExpr(expr) => {
                    if let Some(reference) = self.reference(expr, scope)
                        && is_field(reference.name.clone())
                    {
                        return self.resolve(&reference);
                    }
                }
                SelectItem::Wildcard(_) => under_a_star.extend(self.resolve(&among_all(None))),
                SelectItem::QualifiedWildcard(
                    SelectItemQualifiedWildcardKind::ObjectName(name),
                    _,
                ) => {
                    let qualifier = self.table_name(name).name;
                    under_a_star.extend(self.resolve(&among_all(Some(qualifier))));
                }
                _ => {}
            }
        }
        for column in &mut under_a_star {
            let table = self.relations[column.relation].table.iter();
            let declared = table.flat_map(|table| self.declared.columns(table));
            let names: Vec<String> = declared.map(|one| one.name.clone()).collect();
            if let Some(position) = shape.find(&names, field) {
                column.name = names[position].clone();
            }
        }
        under_a_star
    }

    fn with_equals(
        &self,
        mut columns: Vec<TracedColumn>,
        is_kept: &dyn Fn(&TracedColumn, &TracedColumn) -> bool,
    ) -> Vec<TracedColumn> {
        let mut next = 0;
        while let Some(known) = columns.get(next).cloned() {
            next += 1;
            for Equality { binds, sides } in &self.equalities {
                for (one, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                    if !self.resolve(one).iter().any(|column| column.is(&known)) {
                        continue;
                    }
                    for column in self.resolve(other) {
                        if binds.contains(&column.relation)
                            && !columns.contains(&column)
                            && is_kept(&known, &column)
                        {
                            columns.push(column);
                        }
                    }
                }
            }
        }
        columns
    }

    fn graph(
        &self,
        fields: &[String],
        holders: &[Vec<TracedColumn>],
        shape: &Shape,
    ) -> JoinGraph<'_> {
        let mut links = Vec::new();
        for Equality { binds, sides } in &self.equalities {
            if let [Some(one), Some(other)] = sides.each_ref().map(|side| self.certainly(side)) {
                let both_ways = [[one.clone(), other.clone()], [other, one]].into_iter();
                links.extend(both_ways.filter(|[from, _]| binds.contains(&from.relation)));
            }
        }
        let sources = |(field, holders): (&String, &Vec<TracedColumn>)| {
            let known = holders.iter().filter(|one| self.declared(one).is_some());
            let plain = known.map(|column| FieldSource::column(column, self.dialect));
            plain.chain(self.computed_as(field, shape)).collect()
        };
        JoinGraph {
            dialect: self.dialect,
            declared: self.declared,
            tables: self
                .relations
                .iter()
                .map(|one| one.table.as_ref())
                .collect(),
            links,
            fields: fields.iter().zip(holders).map(sources).collect(),
        }
    }

    /// A field such as `hex(id)`. One that reads an optional table may be there with no row of it.
    fn computed_as(&self, field: &str, shape: &Shape) -> Option<FieldSource> {
        let expression = self
            .outermost?
            .projection
            .iter()
            .find_map(|item| match item {
                SelectItem::ExprWithAlias { expr, alias } => {
                    shape.find(&[self.name(alias)], field).map(|_| expr)
                }
                _ => None,
            })?;
        FieldSource::computed(expression, self.dialect, |part| {
            let column = self.certainly(&self.reference(part, &self.outermost_scope)?)?;
            (!self.relations[column.relation].is_optional).then_some(column)
        })
    }

    /// None are known to be foreign unless the key's own columns are known.
    fn foreign_columns(&self, holders: &[Vec<TracedColumn>]) -> Vec<TracedColumn> {
        if holders.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let sides = self.equalities.iter().flat_map(|equality| &equality.sides);
        let mut joined: Vec<TracedColumn> = sides.flat_map(|side| self.resolve(side)).collect();
        joined.retain(|column| !holders.iter().flatten().any(|holder| holder.is(column)));
        joined
    }
}
