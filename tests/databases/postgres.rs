//! PostgreSQL's settings and logins, and PgBouncer.

use super::*;

#[test]
fn postgres_settings() {
    let options = "-c timezone=America/New_York -c datestyle=German -c bytea_output=escape";
    let bench = Bench::new(Database::postgres_with(options));
    let settings = r"select 1 as id, to_timestamp(0) as at, '\x00'::bytea as b";
    let row = r#"{"id":1,"at":"1969-12-31 19:00:00-05","b":"AA=="}"#;
    assert_eq!(bench.first(settings, ""), row);

    let quotes = r"select 1 as id, E'it\'s; ok' as a, $q$a;b$q$ as b;";
    assert_eq!(
        bench.first(quotes, ""),
        r#"{"id":1,"a":"it's; ok","b":"a;b"}"#
    );
    let unparsed = "select id from rows from (generate_series(1, 2)) as t (id) order by id using <";
    assert_eq!(bench.first(unparsed, ""), r#"{"id":1}"#);

    bench.a_long_run_sees_the_present(&[
        (
            "alter table live add stock int default 5, drop price",
            r#"{"id":1,"stock":5}"#,
        ),
        (
            "alter table live alter stock type text",
            r#"{"id":1,"stock":"5"}"#,
        ),
    ]);
    bench.a_row_outside_a_limit_is_not_gone();
    bench.a_float_key_is_found("real");
    bench.database.run("create type code as enum ('a', 'b')");
    bench.each_key_of_a_batch_has_its_own_outcome("code", "c", "1 / (id - 2)");
    let broken = "$K --query 'select id, 1 / 0 as v from shop' --on-gone delete --json";
    let ran = bench.cli.run(&format!("refresh cache:shop:1 {broken}"));
    assert_ne!(ran.code, Some(0));
    ran.prints("division by zero");

    postgres_logins(&bench);
    bench.doctor_tries_the_source();
    let required = "sslmode=require&sslrootcert";
    bench.a_named_authority_is_checked(required, "sslmode=verify-ca", "sslmode=verify-full");
    bench.loads_that_time_out_leave_no_connection_behind(
        "begin; lock table shop",
        "select count(*) from pg_stat_activity where usename = 'app' and wait_event_type = 'Lock'",
    );
    pgbouncer_shares_one_connection_and_keeps_no_setting(&bench);
}

fn postgres_logins(bench: &Bench) {
    bench.database.run(
        "create schema t2; create table t2.shop as select 1 as id, 'second' as name; \
         create user ro password 'p@ss' in role pg_read_all_data",
    );
    let address = format!("127.0.0.1:{}/shop", bench.database.port);
    let spring = format!(
        "--sql-url jdbc:postgresql://{address}?user=ro&password=p@ss&currentSchema=T2,public\
         &stringtype=unspecified&reWriteBatchedInserts=true&useSSL=false"
    );
    let row = bench.first("select *, current_user::text as who from shop", &spring);
    assert_eq!(row, r#"{"id":1,"name":"second","who":"ro"}"#);
    let folder = bench.database.folder.path().display();
    let by_socket = format!(
        "postgres:///shop?user=ro&host={folder}&port={}",
        bench.database.port
    );
    bench.try_url(&by_socket).ok();
    bench.the_password_may_come_from_elsewhere(&format!("postgres://app@{address}"), "PGPASSWORD");
}

fn pgbouncer_shares_one_connection_and_keeps_no_setting(bench: &Bench) {
    let pooler = PgBouncer::start(&bench.database);
    let state = || {
        let question = "select pg_backend_pid(), (select count(*) from pg_prepared_statements), \
            (select string_agg(name || '=' || setting, ' ' order by name) from pg_settings)";
        let mut psql = bench.cli.command(program("psql").to_str().unwrap());
        let url = pooler.url.replace(&format!(":{SQL_PASSWORD}"), "");
        succeed(
            psql.env("PGPASSWORD", SQL_PASSWORD)
                .args(["-XAt", &url, "-c", question]),
        )
    };
    let before = state();
    let flags = format!(
        "--sql-url {}?currentSchema=public --sql-zone +02:00",
        pooler.url
    );
    let query = "select id, 'a'::code as code, to_timestamp(0) as at from shop";
    let row = r#"{"id":1,"code":"a","at":"1970-01-01 02:00:00+02"}"#;
    assert_eq!(bench.first(query, &flags), row);
    let keys = "cache:shop:1 cache:shop:2 cache:shop:3 cache:shop:x";
    let source = "$K --query-one 'select * from shop where id = {id}' --concurrency 4";
    let ran = bench
        .cli
        .run(&format!("refresh {keys} {source} {flags} --json"));
    ran.exits(1).counts(&[("refreshed", 3), ("gone", 1)]);
    assert_eq!(state(), before);
}
