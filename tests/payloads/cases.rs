//! Values that the real Java libraries wrote, made again from two samples.

use serde_json::Value;

use crate::support::*;

pub struct Case(pub Value);

pub fn cases(file: &str) -> Vec<Case> {
    let text = std::fs::read_to_string(format!("{ROOT}/tests/data/{file}")).unwrap();
    let case = |line| Case(serde_json::from_str(line).unwrap());
    text.lines().map(case).collect()
}

fn cells(row: &Value) -> Vec<Option<&str>> {
    row.as_array().unwrap().iter().map(Value::as_str).collect()
}

impl Case {
    pub fn text(&self, name: &str) -> &str {
        self.0[name].as_str().unwrap()
    }

    pub fn header(&self) -> Vec<&str> {
        cells(&self.0["header"]).into_iter().flatten().collect()
    }

    /// The two samples, and then the row to be written.
    pub fn rows(&self) -> [Vec<Option<&str>>; 3] {
        let samples = &self.0["sample_rows"];
        [&samples[0], &samples[1], &self.0["row"]].map(cells)
    }

    fn key(&self, row: usize) -> String {
        format!("cache:shop:{}", self.rows()[row][0].unwrap())
    }

    fn store_samples(&self, redis: &Redis) {
        redis.tell("FLUSHALL");
        for row in 0..2 {
            redis.set(
                self.key(row),
                self.0["sample_values"][row].as_str().unwrap(),
            );
        }
    }

    fn csv(&self) -> String {
        let cell = |cell: &Option<&str>| match cell {
            None => r"\N".to_owned(),
            Some(text) => format!("\"{}\"", text.replace('"', "\"\"")),
        };
        let lines = self
            .rows()
            .map(|row| row.iter().map(cell).collect::<Vec<_>>().join(","));
        format!("{}\n{}\n", self.header().join(","), lines.join("\n"))
    }

    /// The type that an application would give a column.
    pub fn sql_type(&self, column: &str) -> &'static str {
        match column {
            "id" | "user_id" | "type_id" | "tenant_id" | "avg_price" => "bigint",
            "sold" | "comments" | "score" | "level" | "version" | "stock" | "pay_type" => "int",
            "x" | "y" | "weight" => "double",
            "price" | "amount" => "decimal(12,2)",
            "on_sale" | "is_deleted" => "tinyint(1)",
            "birthday" | "launch_date" => "date",
            "create_time" if self.header().contains(&"order_no") => "datetime(3)",
            "create_time" | "update_time" | "pay_time" => "datetime",
            "skus" => "json",
            _ => "varchar(200)",
        }
    }

    fn table(&self) -> String {
        let column = |name: &&str| format!("`{name}` {}", self.sql_type(name));
        let literal = |cell: &Option<&str>| match cell {
            None => "null".to_owned(),
            Some(text) => format!("'{}'", text.replace('\\', r"\\").replace('\'', "''")),
        };
        let columns: Vec<String> = self.header().iter().map(column).collect();
        let rows = self
            .rows()
            .map(|row| row.iter().map(literal).collect::<Vec<_>>().join(","));
        format!(
            "drop table if exists shop; create table shop ({}); insert into shop values ({})",
            columns.join(","),
            rows.join("),(")
        )
    }

    #[track_caller]
    fn assert_written(&self, redis: &Redis, ran: &Ran) {
        let name = self.text("name");
        let written = redis
            .get(&self.key(2))
            .unwrap_or_else(|| panic!("{name}: {ran}"));
        let expected = self.text("expected_value");
        assert_eq!(canonical(&written), canonical(expected), "{name}: {ran}");
    }

    /// By `preheat`, by `refresh`, and then from the printed config on an empty Redis.
    fn check(&self, redis: &Redis, cli: &Cli, source: &str) {
        let flags = format!("$K {source} --zone {}", self.text("zone"));
        self.store_samples(redis);
        let ran = cli.run(&format!("refresh {} {flags} --learn --strict", self.key(2)));
        self.assert_written(redis, &ran.ok());

        self.store_samples(redis);
        let ran = cli.run(&format!("preheat {flags} --learn --only missing"));
        let ran = ran
            .ok()
            .says("reproduces 2 of 2 live values")
            .never("warning");
        self.assert_written(redis, &ran);

        cli.write("learned.toml", config_lines(&ran));
        let configured = format!("$K {source} --config learned.toml");
        cli.run(&format!("verify {configured} --compare-data")).ok();
        redis.tell("FLUSHALL");
        self.assert_written(redis, &cli.run(&format!("preheat {configured}")).ok());
        cli.run(&format!(
            "verify {configured} --compare-data --fresh-for 10m"
        ))
        .ok();
    }
}

/// The lines of TOML among what `--learn` said.
pub fn config_lines(ran: &Ran) -> String {
    let is_setting = |line: &&str| line.split_whitespace().nth(1) == Some("=");
    ran.stderr
        .lines()
        .filter(is_setting)
        .collect::<Vec<_>>()
        .join("\n")
}

/// A value's tokens, with one spelling for each string and each number, and only the outline of
/// its expiry.
pub fn canonical(value: &str) -> String {
    let token = regex::Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.E]*[LD]?|\S"#).unwrap();
    let mut tokens = token
        .find_iter(value)
        .map(|found| found.as_str())
        .peekable();
    let mut out = String::new();
    while let Some(token) = tokens.next() {
        if token.starts_with('"') {
            out += &serde_json::from_str::<Value>(token).unwrap().to_string();
        } else if token.contains('E') {
            out += &token
                .trim_end_matches('D')
                .parse::<f64>()
                .unwrap()
                .to_string();
        } else if token.contains('.') {
            out += token.trim_end_matches(['0', 'D']).trim_end_matches('.');
        } else if token.len() > 1 {
            out += token.trim_end_matches(['L', 'D']);
        } else {
            out += token;
        }
        if token == r#""expireTime""# {
            let mut expiry = String::new();
            let mut depth = 0;
            while let Some(part) = tokens.next_if(|part| depth > 0 || !matches!(*part, "," | "}")) {
                depth +=
                    i32::from(matches!(part, "[" | "{")) - i32::from(matches!(part, "]" | "}"));
                expiry += part;
            }
            out.extend(expiry.chars().filter(|c| !c.is_ascii_digit()).take(6));
        }
    }
    out
}

#[test]
fn every_case_comes_out_right_from_csv() {
    let (redis, cli) = setup();
    let cases = cases("payloads.jsonl");
    assert_eq!(cases.len(), 28);
    for case in cases {
        cli.write("rows.csv", case.csv());
        case.check(&redis, &cli, "--from rows.csv");
    }
}

#[test]
fn every_case_comes_out_right_from_mariadb() {
    let (redis, cli) = setup();
    let database = Database::mariadb();
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    for case in cases("payloads.jsonl") {
        database.run(&case.table());
        case.check(&redis, &cli, "--query 'select * from shop'");
    }
}

#[test]
fn every_edge_case_comes_out_right() {
    let (redis, cli) = setup();
    let cases = cases("payloads-edge.jsonl");
    assert_eq!(cases.len(), 40);
    for case in cases {
        cli.write("rows.csv", case.csv());
        case.store_samples(&redis);
        let ran = cli.run(&format!(
            "preheat rows.csv $K --learn --zone {}",
            case.text("zone")
        ));
        case.assert_written(&redis, &ran.ok());
    }
}
