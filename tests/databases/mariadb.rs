//! MariaDB's and MySQL's settings, types and logins.

use super::*;

#[test]
fn mariadb_settings() {
    let options = "--group-concat-max-len=1024 --plugin-load-add=auth_ed25519";
    let bench = Bench::new(Database::mariadb_with(options));
    shared_settings(&bench, &["group_concat", "json_arrayagg"]);
    bench.a_row_outside_a_limit_is_not_gone();
    json_through_a_view_is_nested_or_named(&bench);
    logins(&bench, "via ed25519 using password('edward')");
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql_settings() {
    let bench = Bench::new(Database::mysql_with(""));
    shared_settings(&bench, &["group_concat"]);
    logins(&bench, "with caching_sha2_password by 'edward'");
}

/// `cutting` are the functions that `group_concat_max_len` limits.
fn shared_settings(bench: &Bench, cutting: &[&str]) {
    bench
        .database
        .run("create user ro identified by 'p@ss'; grant select on shop.* to ro");
    // This way they do not hold for the administrator.
    let settings = "set global init_connect = 'set autocommit = 0, sql_select_limit = 2'";
    bench.database.run(settings);
    bench.cli.run(&format!("preheat {ALL}")).ok();
    assert_eq!(bench.redis.size(), 3);

    bench.a_long_run_sees_the_present(&[
        (
            "alter table live add stock int default 5 after id",
            r#"{"id":1,"stock":5,"price":11}"#,
        ),
        (
            "alter table live modify price varchar(9) first",
            r#"{"price":"11","id":1,"stock":5}"#,
        ),
    ]);
    bench.a_float_key_is_found("float");
    let by_one = "--key f:{size} --query-one 'select * from sizes where size = {size}'";
    let ran = bench
        .cli
        .run(&format!("refresh f:1.1 {by_one} --on-gone delete"));
    ran.exits(3).says("FLOAT");
    assert!(bench.redis.get("f:1.1").is_some());

    let failing = "(select id from shop where item.id = 2)";
    bench.each_key_of_a_batch_has_its_own_outcome("varchar(9) character set latin1", "茶", failing);
    a_cut_value_is_not_cached(bench, cutting);
    computed_bits_keep_their_value(bench);
    bench.doctor_tries_the_source();
    bench.a_named_authority_is_checked("ssl-ca", "ssl-mode=VERIFY_CA", "sslMode=VERIFY_IDENTITY");
    bench.loads_that_time_out_leave_no_connection_behind(
        "lock tables shop write",
        "select count(*) from information_schema.processlist \
         where user = 'app' and state like 'Waiting%'",
    );
}

fn a_cut_value_is_not_cached(bench: &Bench, functions: &[&str]) {
    for function in functions {
        bench.redis.tell("FLUSHALL");
        let query = format!(
            "select id, {function}(repeat(name, if(id = 1, 400, 1))) as names from shop group by id"
        );
        let source = format!("$K --query '{query}'");
        let ran = bench.cli.run(&format!("preheat {source}"));
        ran.exits(2).says("group_concat_max_len");
        assert_eq!(bench.redis.size(), 0);

        let keys = "cache:shop:1 cache:shop:2 cache:shop:3";
        let ran = bench.cli.run(&format!("refresh {keys} {source} --json"));
        ran.exits(3).counts(&[("refreshed", 2), ("failed", 1)]);
        assert_eq!(bench.redis.get("cache:shop:1"), None);

        let url = &bench.database.url;
        let cure = format!("--sql-url {url}?sessionVariables=group_concat_max_len=16777216");
        assert!(bench.first(&query, &cure).contains(&"one".repeat(400)));
    }
}

fn computed_bits_keep_their_value(bench: &Bench) {
    bench.database.run(
        "create table bits (id int primary key, flag bit(1), g bit(8), digit bit(8)); \
         insert into bits values (1, 1, 5, 53); \
         create view seen as select id, flag, coalesce(g, g) as g, digit from bits",
    );
    for query in [
        "select * from bits",
        "select * from seen",
        "select id, max(flag) flag, min(g) g, max(digit) digit from bits group by id",
        "select id, if(id, flag, flag) flag, coalesce(g, g) g, digit from bits",
        "select distinct id, flag, coalesce(g, g) g, coalesce(digit) digit from bits",
        "select * from (select id, flag, (select g from bits) g, digit from bits) as bits",
    ] {
        let row = r#"{"id":1,"flag":true,"g":5,"digit":53}"#;
        assert_eq!(bench.first(query, ""), row, "{query}");
    }
}

fn json_through_a_view_is_nested_or_named(bench: &Bench) {
    bench.database.run(
        "create table docs (id int primary key, doc json); insert into docs values (1, '[1]'); \
         create view shown as select * from docs",
    );
    let nested = r#"{"id":1,"doc":[1]}"#;
    let read_only = format!(
        "--sql-url mysql://ro:p@ss@127.0.0.1:{}/shop",
        bench.database.port
    );
    assert_eq!(bench.first("select * from docs d", &read_only), nested);
    assert_eq!(
        bench.first("select * from shown", "--type doc=json"),
        nested
    );
    for command in ["preheat", "refresh cache:shop:1"] {
        let command = format!("{command} $K --query 'select * from shown'");
        bench.cli.run(&command).ok().says("--type doc=json");
        let typed = bench.cli.run(&format!("{command} --type doc=string"));
        typed.ok().never("--type doc=json");
    }
}

/// `own_way` is the kind of login that only this server has.
fn logins(bench: &Bench, own_way: &str) {
    let address = format!("127.0.0.1:{}/shop", bench.database.port);
    let spring = format!(
        "jdbc:mysql://{address}?user=ro&password=p@ss&useUnicode=true&characterEncoding=utf8\
         &useSSL=false&serverTimezone=Asia/Shanghai&allowPublicKeyRetrieval=true"
    );
    let who = bench.first(
        "select 1 as id, current_user() as who",
        &format!("--sql-url {spring}"),
    );
    assert_eq!(who, r#"{"id":1,"who":"ro@%"}"#);
    bench.try_url(&spring).ok().never("no effect");
    bench
        .try_url(&format!("{spring}&colour=red"))
        .ok()
        .says("colour");

    bench.database.run(&format!(
        "create user ed identified {own_way}; grant select on shop.* to ed"
    ));
    bench
        .try_url(&format!("mariadb://ed:edward@{address}"))
        .ok();
    bench
        .try_url(&format!("mariadb://ed:edwin@{address}"))
        .exits(3);
    let socket = format!("socket={}/socket", bench.database.folder.path().display());
    bench
        .try_url(&format!("mysql://ed:edward@localhost/shop?{socket}"))
        .ok();
    bench.the_password_may_come_from_elsewhere(&format!("mysql://app@{address}"), "MYSQL_PWD");
}
