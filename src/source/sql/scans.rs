//! Asks a database which tables a statement would have to read whole.
//!
//! A planner prefers to scan a small table, so what counts is whether an index could be used.

use serde::Deserialize;
use serde_json::Value;

use super::dialect::Dialect;
use super::error::Error;
use super::runtime::Tick;
use super::session::Session;
use super::statement::Statement;

/// The session is fit for nothing else afterwards.
pub fn full_scans(
    session: &mut Session,
    statement: &Statement,
    tick: &mut Tick,
) -> Result<Vec<String>, Error> {
    let mut tables = match session.target.url.dialect() {
        Dialect::MySql => mysql(session, statement, tick)?,
        Dialect::Postgres => postgres(session, statement, tick)?,
        Dialect::Sqlite => sqlite(session, statement, tick)?,
    };
    tables.sort();
    tables.dedup();
    Ok(tables)
}

fn mysql(
    session: &mut Session,
    statement: &Statement,
    tick: &mut Tick,
) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    struct Step {
        table: Option<String>,
        #[serde(rename = "type")]
        access: Option<String>,
        possible_keys: Option<String>,
    }
    let explain = statement.prefixed("EXPLAIN FORMAT=TRADITIONAL ");
    let mut steps: Vec<Step> = session.ask(&explain, tick)?;
    steps.retain(|step| {
        matches!(step.access.as_deref(), Some("ALL" | "index")) && step.possible_keys.is_none()
    });
    let tables = steps.into_iter().filter_map(|step| step.table);
    // `<derived2>` is the result of other steps.
    Ok(tables.filter(|table| !table.starts_with('<')).collect())
}

fn postgres(
    session: &mut Session,
    statement: &Statement,
    tick: &mut Tick,
) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    struct Answer {
        #[serde(rename = "QUERY PLAN")]
        plan: String,
    }
    session.prefer_indexes();
    let answers: Vec<Answer> = session.ask(&statement.prefixed("EXPLAIN (FORMAT JSON) "), tick)?;
    let mut tables = Vec::new();
    for answer in answers {
        let plan: Value = serde_json::from_str(&answer.plan)
            .map_err(|error| Error::Broken(format!("its plan cannot be read: {error}")))?;
        let mut steps = vec![&plan[0]["Plan"]];
        while let Some(step) = steps.pop() {
            let reads_all = match step["Node Type"].as_str() {
                Some("Seq Scan") => true,
                Some("Index Scan" | "Index Only Scan") => step["Index Cond"].is_null(),
                Some("Bitmap Heap Scan") => step["Recheck Cond"].is_null(),
                _ => false,
            };
            if reads_all {
                tables.extend(step["Relation Name"].as_str().map(str::to_owned));
            }
            steps.extend(step["Plans"].as_array().into_iter().flatten());
        }
    }
    Ok(tables)
}

fn sqlite(
    session: &mut Session,
    statement: &Statement,
    tick: &mut Tick,
) -> Result<Vec<String>, Error> {
    #[derive(Deserialize)]
    struct Step {
        detail: String,
    }
    let steps: Vec<Step> = session.ask(&statement.prefixed("EXPLAIN QUERY PLAN "), tick)?;
    let mut subqueries = vec!["CONSTANT ROW"];
    let mut tables = Vec::new();
    for step in &steps {
        let (verb, rest) = step.detail.split_once(' ').unwrap_or_default();
        let (name, index) = rest.split_once(" USING ").unwrap_or((rest, ""));
        let name = name.trim_end_matches(" LEFT-JOIN");
        match verb {
            "CO-ROUTINE" | "MATERIALIZE" => subqueries.push(name),
            "SCAN" if !name.contains("VIRTUAL TABLE") => tables.push(name),
            // An automatic index is built for the one query, from the whole table.
            "SEARCH" if index.starts_with("AUTOMATIC") => tables.push(name),
            _ => {}
        }
    }
    tables.retain(|table| !subqueries.contains(table));
    Ok(tables.into_iter().map(str::to_owned).collect())
}
