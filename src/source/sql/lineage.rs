//! Which tables a query reads, and which of their columns hold the key's fields.
//!
//! A column holds a field if it is selected as that field, or if each row that matters must have
//! it equal to such a column. Whatever is less plain than that is left unknown.
//! For the other tables, `joins` looks for a way to the key along the same equalities.

use std::ops::Range;

use sqlparser::ast::Query;

use super::declared::{DeclaredColumn, DeclaredTables};
use super::dialect::{Dialect, TableName};
use super::joins::{FieldSource, JoinGraph, TracedColumn};
use super::key_query::KeyQuery;
use super::structure::{Equality, QueryStructure, Reference, SelectPart, SelectedColumn};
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

struct Lineage<'a> {
    query: QueryStructure,
    dialect: Dialect,
    declared: &'a DeclaredTables,
    shape: &'a Shape,
}

/// For each of the key's fields, the columns that hold it.
type Holders = Vec<Vec<TracedColumn>>;

pub fn readings(
    query: &Query,
    dialect: Dialect,
    shape: &Shape,
    declared: &DeclaredTables,
) -> Vec<TableUse> {
    let lineage = Lineage {
        query: QueryStructure::of(query, dialect),
        dialect,
        declared,
        shape,
    };
    let foreign_columns = lineage.foreign_columns(&lineage.holders(&|_, _| true));
    // 5 equals 5.00, but only one of them is in the key.
    let holders = lineage.holders(&|one, other| {
        let both = lineage.declared(one).zip(lineage.declared(other));
        both.is_none_or(|(one, other)| one.is_spelled_like(other))
    });
    let mut key_queries = lineage.graph(&holders).key_queries();

    let mut readings = Vec::new();
    for (index, relation) in lineage.query.relations.iter().enumerate() {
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

impl Lineage<'_> {
    fn declared(&self, column: &TracedColumn) -> Option<&DeclaredColumn> {
        let table = self.query.relations[column.relation].table.as_ref()?;
        self.declared.column(table, &column.name)
    }

    /// What its own select does not have is looked for in the selects around that.
    fn resolve(&self, reference: &Reference) -> Vec<TracedColumn> {
        let is_it = |name: &str| name.eq_ignore_ascii_case(&reference.name);
        let columns = self.in_scope(reference, &is_it);
        let has_catalog = |relation: usize| {
            let table = self.query.relations[relation].table.as_ref();
            table.is_some_and(|table| !self.declared.columns(table).is_empty())
        };
        let is_elsewhere = match reference.qualifier {
            Some(_) => self.named_by(reference).next().is_none(),
            None => {
                reference.scope.clone().all(has_catalog)
                    && columns.iter().all(|one| self.declared(one).is_none())
            }
        };
        match self.query.selects[reference.select].around {
            Some(select) if is_elsewhere => self.resolve(&Reference {
                select,
                scope: self.query.selects[select].relations.clone(),
                ..reference.clone()
            }),
            _ => columns,
        }
    }

    /// The relations that its qualifier allows.
    fn named_by(&self, reference: &Reference) -> impl Iterator<Item = usize> {
        reference.scope.clone().filter(|index| {
            let alias = &self.query.relations[*index].alias;
            reference
                .qualifier
                .as_ref()
                .is_none_or(|name| alias.eq_ignore_ascii_case(name))
        })
    }

    /// A name alone stands for that column of whichever table in its scope has one. With no catalog,
    /// that may be any of them. `is_it` tells the name under another spelling.
    fn in_scope(&self, reference: &Reference, is_it: &dyn Fn(&str) -> bool) -> Vec<TracedColumn> {
        let relations: Vec<usize> = self.named_by(reference).collect();
        if reference.qualifier.is_some() && relations.len() > 1 {
            return Vec::new();
        }
        let of_relation = |relation: usize| self.columns_of(relation, &reference.name, is_it);
        let mut columns: Vec<TracedColumn> = relations.into_iter().flat_map(of_relation).collect();
        if columns.iter().any(|one| self.declared(one).is_some()) {
            columns.retain(|one| self.declared(one).is_some());
        }
        columns
    }

    /// Of a subquery in `FROM`, those that it passes on under the name.
    fn columns_of(
        &self,
        relation: usize,
        name: &str,
        is_it: &dyn Fn(&str) -> bool,
    ) -> Vec<TracedColumn> {
        let mut selects = self.query.selects.iter();
        if let Some(select) = selects.position(|select| select.stands_as == Some(relation)) {
            return self.selected_as(select, name, is_it);
        }
        let table = self.query.relations[relation].table.iter();
        let mut declared = table.flat_map(|table| self.declared.columns(table));
        let own = declared.clone().find(|column| column.name == name);
        let name = own
            .or_else(|| declared.find(|column| is_it(&column.name)))
            .map_or(name, |column| &column.name);
        vec![TracedColumn {
            relation,
            name: name.to_owned(),
        }]
    }

    /// The columns of a select's own tables that it gives under a name.
    fn selected_as(
        &self,
        select: usize,
        name: &str,
        is_it: &dyn Fn(&str) -> bool,
    ) -> Vec<TracedColumn> {
        let SelectPart {
            relations, columns, ..
        } = &self.query.selects[select];
        let mut under_a_star = Vec::new();
        for column in columns {
            match column {
                SelectedColumn::Named {
                    name: own,
                    column: reference,
                    ..
                } if is_it(own) => {
                    let is_it = |name: &str| {
                        reference
                            .as_ref()
                            .is_some_and(|one| one.name.eq_ignore_ascii_case(name))
                    };
                    return reference
                        .iter()
                        .flat_map(|one| self.in_scope(one, &is_it))
                        .collect();
                }
                SelectedColumn::Named { .. } => {}
                SelectedColumn::All(qualifier) => {
                    let reference = Reference {
                        select,
                        scope: relations.clone(),
                        qualifier: qualifier.clone(),
                        name: name.to_owned(),
                    };
                    under_a_star.extend(self.in_scope(&reference, is_it));
                }
            }
        }
        under_a_star
    }

    /// The one column that the catalog has for it.
    fn certainly(&self, reference: &Reference) -> Option<TracedColumn> {
        let mut columns = self.resolve(reference);
        if columns.len() > 1 {
            // They are the columns of a `USING`, and one that is always there stands for all.
            columns.retain(|column| !self.is_optional(column.relation));
        }
        columns
            .into_iter()
            .find(|column| self.declared(column).is_some())
    }

    /// The relation, then the subquery in `FROM` that it stands in, and so on outwards.
    fn with_wrappers(&self, relation: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(relation), |relation| {
            let mut selects = self.query.selects.iter();
            selects
                .find(|select| select.relations.contains(relation))?
                .stands_as
        })
    }

    fn is_optional(&self, relation: usize) -> bool {
        self.with_wrappers(relation)
            .any(|one| self.query.relations[one].is_optional)
    }

    fn is_bound(&self, column: &TracedColumn, binds: &Range<usize>) -> bool {
        self.with_wrappers(column.relation)
            .any(|one| binds.contains(&one))
    }

    /// `is_kept` may refuse to go from a holder to a column that is equal to it.
    fn holders(&self, is_kept: &dyn Fn(&TracedColumn, &TracedColumn) -> bool) -> Holders {
        let of_field = |field: &String| {
            let is_field = |name: &str| self.shape.find(&[name.to_owned()], field).is_some();
            let selected = self
                .query
                .outermost
                .map(|select| self.selected_as(select, field, &is_field));
            self.with_equals(selected.unwrap_or_default(), is_kept)
        };
        self.shape.key_fields().iter().map(of_field).collect()
    }

    fn with_equals(
        &self,
        mut columns: Vec<TracedColumn>,
        is_kept: &dyn Fn(&TracedColumn, &TracedColumn) -> bool,
    ) -> Vec<TracedColumn> {
        let mut next = 0;
        while let Some(known) = columns.get(next).cloned() {
            next += 1;
            for Equality { binds, sides } in &self.query.equalities {
                for (one, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                    if !self.resolve(one).iter().any(|column| column.is(&known)) {
                        continue;
                    }
                    for column in self.resolve(other) {
                        if self.is_bound(&column, binds)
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

    fn graph(&self, holders: &Holders) -> JoinGraph<'_> {
        let mut links = Vec::new();
        for Equality { binds, sides } in &self.query.equalities {
            if let [Some(one), Some(other)] = sides.each_ref().map(|side| self.certainly(side)) {
                let both_ways = [[one.clone(), other.clone()], [other, one]].into_iter();
                links.extend(both_ways.filter(|[from, _]| self.is_bound(from, binds)));
            }
        }
        let sources = |(field, holders): (&String, &Vec<TracedColumn>)| {
            let known = holders.iter().filter(|one| self.declared(one).is_some());
            let plain = known.map(|column| FieldSource::column(column, self.dialect));
            plain.chain(self.computed_as(field)).collect()
        };
        let relations = self.query.relations.iter();
        JoinGraph {
            dialect: self.dialect,
            declared: self.declared,
            tables: relations.map(|one| one.table.as_ref()).collect(),
            links,
            fields: self
                .shape
                .key_fields()
                .iter()
                .zip(holders)
                .map(sources)
                .collect(),
        }
    }

    /// A field such as `hex(id)`. One that reads an optional table may be there with no row of it.
    fn computed_as(&self, field: &str) -> Option<FieldSource> {
        let select = self.query.outermost?;
        let SelectPart {
            relations, columns, ..
        } = &self.query.selects[select];
        let expression = columns.iter().find_map(|column| match column {
            SelectedColumn::Named {
                name, expression, ..
            } => self
                .shape
                .find(std::slice::from_ref(name), field)
                .map(|_| expression),
            SelectedColumn::All(_) => None,
        })?;
        FieldSource::computed(expression, self.dialect, |part| {
            let column = self.certainly(&Reference::of(part, select, relations, self.dialect)?)?;
            (!self.is_optional(column.relation)).then_some(column)
        })
    }

    /// None are known to be foreign unless the key's own columns are known.
    fn foreign_columns(&self, holders: &[Vec<TracedColumn>]) -> Vec<TracedColumn> {
        if holders.iter().any(Vec::is_empty) {
            return Vec::new();
        }
        let sides = self
            .query
            .equalities
            .iter()
            .flat_map(|equality| &equality.sides);
        let mut joined: Vec<TracedColumn> = sides.flat_map(|side| self.resolve(side)).collect();
        joined.retain(|column| !holders.iter().flatten().any(|holder| holder.is(column)));
        joined
    }
}
