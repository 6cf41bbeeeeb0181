//! Caches that are put together from the members of real libraries' values, in which one column
//! after another is hard to learn. `init` and `preheat --skip-bad` must write no wrong value.
//!
//! Each column of each entity is tried with one library, chosen by the seed.
//! `CACHECTL_TEST_EVERY_LIBRARY=1` tries it with all of them.

use std::collections::BTreeMap;

use super::Shop;
use crate::payloads::cases::{Case, canonical, cases};
use crate::support::*;

const UNCACHED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    AlwaysNull,
    NullButForTwo,
    EqualToNeighbour,
    Coded,
}

/// A value, cut into the text before its entity's members, those, and the text after them.
struct Cut {
    before: String,
    members: Vec<(String, String)>,
    after: String,
}

fn cut(value: &str) -> Cut {
    let token = regex::Regex::new(r#""(?:[^"\\]|\\.)*"|[{}\[\],]"#).unwrap();
    // For each open bracket, where it and each of its commas is.
    let mut open: Vec<Vec<usize>> = Vec::new();
    for found in token.find_iter(value) {
        match found.as_str() {
            "{" | "[" => open.push(vec![found.start()]),
            "," => open.last_mut().unwrap().push(found.start()),
            "}" | "]" => {
                let marks = [open.pop().unwrap(), vec![found.start()]].concat();
                let entries = marks.windows(2).map(|pair| &value[pair[0] + 1..pair[1]]);
                let members =
                    entries.filter_map(|entry| entry.strip_prefix('"')?.split_once("\":"));
                let members: Vec<_> = members
                    .map(|(name, text)| (name.to_owned(), text.to_owned()))
                    .collect();
                if members.iter().any(|member| member.0 == "id") {
                    return Cut {
                        before: value[..=marks[0]].to_owned(),
                        members,
                        after: value[found.start()..].to_owned(),
                    };
                }
            }
            _ => {}
        }
    }
    panic!("no entity in {value}")
}

/// For each column, which of a case's three rows it is taken from, or `None` for null.
type Picks = Vec<Option<usize>>;

struct Application<'a> {
    case: &'a Case,
    values: [Cut; 3],
    keeps_nulls: bool,
}

impl Application<'_> {
    fn of(case: &Case) -> Application<'_> {
        let samples = &case.0["sample_values"];
        let values = [&samples[0], &samples[1], &case.0["expected_value"]];
        let values = values.map(|value| cut(value.as_str().unwrap()));
        Application {
            case,
            keeps_nulls: values[1].members.len() == values[0].members.len(),
            values,
        }
    }

    fn value(&self, id: usize, picks: &Picks) -> String {
        let plain = |name: &str| {
            name.trim_start_matches("is_")
                .replace('_', "")
                .to_lowercase()
        };
        let mut members = Vec::new();
        for (name, first) in &self.values[0].members {
            let column = self
                .case
                .header()
                .iter()
                .position(|column| plain(column) == plain(name));
            let text = match column.map(|column| picks[column]) {
                None => Some(first.clone()),
                Some(_) if name == "id" => {
                    Some(first.replace(self.case.rows()[0][0].unwrap(), &id.to_string()))
                }
                Some(None) => self.keeps_nulls.then(|| "null".to_owned()),
                Some(Some(row)) => {
                    let mut members = self.values[row].members.iter();
                    members
                        .find(|member| member.0 == *name)
                        .map(|member| member.1.clone())
                }
            };
            members.extend(text.map(|text| format!("\"{name}\":{text}")));
        }
        format!(
            "{}{}{}",
            self.values[0].before,
            members.join(","),
            self.values[0].after
        )
    }

    fn cell(&self, column: usize, pick: Option<usize>) -> String {
        match pick.and_then(|row| self.case.rows()[row][column]) {
            Some(text) => format!("'{}'", text.replace('\'', "''")),
            None => "null".to_owned(),
        }
    }
}

struct Row {
    picks: Picks,
    /// What the troubled column and its neighbour hold, as SQL.
    cells: [String; 2],
    is_cached: bool,
    /// The usual live values do not show how to write it.
    is_hard: bool,
}

fn rows(
    application: &Application,
    column: usize,
    trouble: Trouble,
    tells: bool,
    rng: &mut fastrand::Rng,
) -> Vec<Row> {
    let cached = if trouble == Trouble::NullButForTwo {
        1500
    } else {
        40
    };
    let telling = [rng.usize(..cached / 2), rng.usize(cached / 2..cached)];
    let takes_neighbour = rng.bool();
    let rows = application.case.rows();
    let others: Vec<usize> = (1..3)
        .filter(|row| rows[*row][column] != rows[0][column])
        .collect();
    let row = |index: usize| {
        let is_cached = index < cached;
        let is_hard = if is_cached {
            tells && telling.contains(&index)
        } else {
            index.is_multiple_of(2)
        };
        let mut picks: Picks = application
            .case
            .header()
            .iter()
            .map(|_| Some(rng.usize(..3)))
            .collect();
        let cell = |pick| application.cell(column, pick);
        let mut neighbour = "null".to_owned();
        let own = match trouble {
            Trouble::AlwaysNull | Trouble::NullButForTwo => {
                let filled: Vec<usize> =
                    (0..3).filter(|row| rows[*row][column].is_some()).collect();
                picks[column] = rng.choice(filled).filter(|_| is_hard);
                cell(picks[column])
            }
            Trouble::EqualToNeighbour => {
                let mut decoy = picks[column];
                if is_hard {
                    (picks[column], decoy) = (Some(0), rng.choice(&others).copied());
                }
                let mut both = [cell(picks[column]), cell(decoy)];
                both.rotate_left(usize::from(takes_neighbour));
                neighbour = both[1].clone();
                both[0].clone()
            }
            Trouble::Coded => {
                let pick = if is_hard {
                    0
                } else {
                    *rng.choice(&others).unwrap()
                };
                picks[column] = Some(pick);
                let code = (0..3)
                    .position(|row| rows[row][column] == rows[pick][column])
                    .unwrap();
                rows[pick][column].map_or("null".to_owned(), |_| format!("'code-{code}'"))
            }
        };
        Row {
            picks,
            cells: [own, neighbour],
            is_cached,
            is_hard,
        }
    };
    (0..cached + UNCACHED).map(row).collect()
}

fn store(shop: &Shop, application: &Application, column: usize, trouble: Trouble, rows: &[Row]) {
    let header = application.case.header();
    let mut columns: Vec<String> = header
        .iter()
        .map(|name| format!("{name} {}", application.case.sql_type(name)))
        .collect();
    columns[0] += " primary key";
    let neighbour = format!("other_{}", columns[column]);
    if trouble == Trouble::Coded {
        columns[column] = format!("{} varchar(20)", header[column]);
    }
    let has_neighbour = trouble == Trouble::EqualToNeighbour;
    columns.extend(has_neighbour.then_some(neighbour));
    let mut sql = format!(
        "drop table if exists shop; create table shop ({}); begin;\n",
        columns.join(",")
    );
    for (index, row) in rows.iter().enumerate() {
        let cells = row
            .picks
            .iter()
            .enumerate()
            .map(|(column, pick)| application.cell(column, *pick));
        let mut cells: Vec<String> = cells.collect();
        cells[0] = (index + 1).to_string();
        cells[column] = row.cells[0].clone();
        cells.extend(has_neighbour.then(|| row.cells[1].clone()));
        sql += &format!("insert into shop values ({});\n", cells.join(","));
    }
    shop.cli.write("rows.sql", sql + "commit;");
    shop.database
        .run(&format!(".read {}", shop.cli.path("rows.sql").display()));
    shop.redis.tell("FLUSHALL");
    let cached = rows.iter().filter(|row| row.is_cached).count() as u32;
    shop.redis.fill("cache:shop:", cached, |id| {
        application.value(id as usize, &rows[id as usize - 1].picks)
    });
}

/// The members that are not about the expiry, with one spelling for each string and number.
fn members(value: &str) -> BTreeMap<String, String> {
    let members = cut(value).members.into_iter();
    members
        .map(|(name, text)| (name, canonical(&text)))
        .collect()
}

/// Whether every row was written.
fn try_column(
    shop: &Shop,
    case: &Case,
    column: usize,
    trouble: Trouble,
    tells: bool,
    rng: &mut fastrand::Rng,
) -> bool {
    let application = Application::of(case);
    let rows = rows(&application, column, trouble, tells, rng);
    store(shop, &application, column, trouble, &rows);
    shop.init();
    let ran = shop.cli.run("preheat --skip-bad");
    let name = format!(
        "{}, {} {trouble:?}",
        case.text("name"),
        case.header()[column]
    );
    let context = format!("{name}\n{}\n{ran}", shop.cli.read("cachectl.toml"));

    let written = shop.redis.values("cache:shop:", rows.len() as u32);
    // All but the last of the many cached rows are alike.
    let checked = rows
        .iter()
        .zip(&written)
        .enumerate()
        .filter(|(index, (row, _))| row.is_hard || index + 50 >= rows.len());
    for (index, (row, written)) in checked {
        match written {
            Some(written) => assert_eq!(
                members(written),
                members(&application.value(index + 1, &row.picks)),
                "{context}"
            ),
            None => assert!(
                row.is_hard,
                "row {} needs nothing unproven: {context}",
                index + 1
            ),
        }
    }
    let is_whole = written.iter().all(Option::is_some);
    assert_eq!(ran.code, Some(i32::from(!is_whole)), "{context}");
    if tells && !is_whole {
        println!("needs editing: {context}");
    }
    is_whole
}

fn try_every_column(trouble: Trouble, tells: bool) {
    let shop = Shop::on(Database::sqlite());
    let mut rng = fastrand::Rng::with_seed(22 + trouble as u64);
    let cases = cases("payloads.jsonl");
    let mut tries: BTreeMap<(Vec<&str>, usize), Vec<&Case>> = BTreeMap::new();
    for case in &cases {
        for column in 1..case.header().len() {
            tries.entry((case.header(), column)).or_default().push(case);
        }
    }
    let (mut tried, mut whole) = (0, 0);
    for ((_, column), mut libraries) in tries {
        if std::env::var_os("CACHECTL_TEST_EVERY_LIBRARY").is_none() {
            libraries = vec![*rng.choice(&libraries).unwrap()];
        }
        for case in libraries {
            tried += 1;
            whole += usize::from(try_column(&shop, case, column, trouble, tells, &mut rng));
        }
    }
    println!("{trouble:?}: {whole} of {tried} came out whole");
    assert!(tried >= 50);
    assert!(
        !tells || 10 * whole >= 9 * tried,
        "{whole} of {tried} came out whole"
    );
}

#[test]
fn a_column_that_is_null_in_all_live_values() {
    try_every_column(Trouble::AlwaysNull, false);
}

#[test]
fn a_column_that_is_null_in_all_but_two_of_1500() {
    try_every_column(Trouble::NullButForTwo, true);
}

#[test]
fn a_column_that_equals_its_neighbour_in_all_live_values() {
    try_every_column(Trouble::EqualToNeighbour, false);
}

#[test]
fn a_column_that_equals_its_neighbour_in_all_but_two() {
    try_every_column(Trouble::EqualToNeighbour, true);
}

#[test]
fn a_column_of_codes_of_which_one_is_never_cached() {
    try_every_column(Trouble::Coded, false);
}

#[test]
fn a_column_of_codes_of_which_one_is_cached_twice() {
    try_every_column(Trouble::Coded, true);
}
