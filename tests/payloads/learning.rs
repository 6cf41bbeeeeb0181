//! `--learn`: where it finds its samples, what it says, and when it refuses.

use super::cases::config_lines;
use crate::support::*;

const ROWS: &str = "id,nick_name,password,create_time\n\
    11,Ann,a1,2024-03-05 10:11:12\n12,Bo,b2,2023-01-02 03:04:05\n13,Cy,c3,2022-07-09 23:59:58\n";
const THIRD: &str = r#"{"id":"13","nickName":"Cy","createTime":"2022-07-09T23:59:58"}"#;

fn with_two_live_users() -> (Redis, Cli) {
    let (redis, cli) = setup();
    let ann = r#"{"id":"11","nickName":"Ann","createTime":"2024-03-05T10:11:12"}"#;
    let bo = r#"{"id":"12","nickName":"Bo","createTime":"2023-01-02T03:04:05"}"#;
    redis.set("cache:shop:11", envelope(ann, now() + HOUR));
    redis.set("cache:shop:12", envelope(bo, now() + HOUR));
    cli.write("rows.csv", ROWS);
    (redis, cli)
}

#[test]
fn every_command_that_takes_rows_learns() {
    let (redis, cli) = with_two_live_users();
    cli.write("load", r#"awk -F, -v id="$CACHECTL_FIELD_ID" '$1 == id {
        printf "{\"id\":%s,\"nick_name\":\"%s\",\"password\":\"%s\",\"create_time\":\"%s\"}", $1, $2, $3, $4 }' rows.csv"#);
    for script in [
        "cachectl preheat rows.csv $FLAGS",
        "cat rows.csv | cachectl preheat - $FLAGS",
        "cachectl preheat <(gzip < rows.csv) $FLAGS",
        "cachectl refresh cache:shop:13 --from rows.csv $FLAGS",
        "cachectl refresh cache:shop:13 --exec 'sh load' $FLAGS",
        "cachectl get cache:shop:13 --exec 'sh load' $FLAGS",
    ] {
        redis.tell("DEL cache:shop:13");
        let ran = cli.shell(&script.replace("$FLAGS", "--key 'cache:shop:{id}' --learn"));
        ran.ok()
            .says("2 of 2")
            .says("left out: password")
            .never("c3");
        assert_eq!(data(&redis, "cache:shop:13"), THIRD, "{script}");
    }
    let ran = cli.run("verify rows.csv $K --learn --compare-data --json");
    let learned = &ran.ok().counts(&[("ok", 3)]).json()["learned"][0];
    assert_eq!(learned["reproduced"], 3);
    assert_eq!(learned["left_out"][0], "password");
    assert!(
        learned["config"]
            .as_str()
            .unwrap()
            .contains("<create_time:local?>")
    );
}

#[test]
fn a_dry_run_prints_the_config_and_writes_nothing() {
    let (redis, cli) = with_two_live_users();
    let before = redis.snapshot();
    let ran = cli
        .run("preheat rows.csv $K --learn --dry-run")
        .ok()
        .prints(THIRD);
    assert_eq!(redis.snapshot(), before);
    assert_eq!(
        config_lines(&ran),
        r#"  envelope = '{"data":<data>,"expireTime":<millis>}'
  payload = '{"id":<id:string?>,"nickName":<nick_name:string?>,"createTime":<create_time:local?>}'"#
    );
    ran.says("no sample has a null");
}

#[test]
fn values_that_are_out_of_date_are_named_and_outvoted() {
    let (redis, cli) = with_two_live_users();
    redis.set(
        "cache:shop:13",
        envelope(&THIRD.replace("Cy", "Cyril"), PAST),
    );
    let ran = cli.run("preheat rows.csv $K --learn --strict").ok();
    ran.says("2 of 3")
        .says("such as cache:shop:13, differ in nickName");
    assert_eq!(data(&redis, "cache:shop:13"), THIRD);
}

#[test]
fn too_few_samples_or_another_table_is_refused() {
    let (redis, cli) = with_two_live_users();
    let before = redis.snapshot();
    cli.write("orders.csv", "id,amount\n11,5\n12,6\n");
    cli.run("preheat orders.csv $K --learn")
        .exits(2)
        .says("no column has nickName, createTime");
    assert_eq!(redis.snapshot(), before);
    redis.tell("DEL cache:shop:12");
    cli.run("preheat rows.csv $K --learn")
        .exits(2)
        .says("found 1 live value");
    assert_eq!(redis.size(), 1);
}

#[test]
fn what_the_samples_leave_open_is_a_warning_or_under_strict_a_refusal() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:1",
        envelope(r#"{"id":1,"name":"Tea","closed":null}"#, PAST),
    );
    redis.set(
        "cache:shop:2",
        envelope(r#"{"id":2,"name":"Dock","closed":null}"#, PAST),
    );
    cli.write(
        "rows.csv",
        "id,name,closed\n1,Tea,\\N\n2,Dock,\\N\n3,Mill,2024-03-05\n",
    );
    let doubt = "undecided: closed is null or empty in every sample";
    cli.run("preheat rows.csv $K --learn --strict")
        .exits(2)
        .says(doubt);
    assert_eq!(redis.size(), 2);
    cli.run("preheat rows.csv $K --learn")
        .ok()
        .says(&format!("warning: {doubt}"));
}

#[test]
fn a_spreadsheets_decimal_commas_and_an_expiry_in_utc_survive_the_config_file() {
    let (redis, cli) = setup();
    let value = |data: &str| format!(r#"{{"data":{data},"expireAt":"2030-01-01T00:00:00Z"}}"#);
    redis.set(
        "cache:shop:1",
        value(r#"{"price":"19.90","url":"https://cdn/a","@type":"a.B","at":1709604672000}"#),
    );
    redis.set(
        "cache:shop:2",
        value(r#"{"price":"5.50","url":"https://cdn/b","@type":"a.B","at":1672599845000}"#),
    );
    cli.write(
        "rows.csv",
        "id;price;url;at\n1;19,90;a;2024-03-05 10:11:12\n2;5,50;b;2023-01-02 03:04:05\n3;7,25;c;2024-03-05 10:11:13\n",
    );
    let ran = cli
        .run("preheat rows.csv $K --learn --dry-run")
        .ok()
        .says("the zone Asia/Shanghai");
    cli.write("cachectl.toml", config_lines(&ran));
    redis.tell("FLUSHALL");
    cli.run("preheat rows.csv $K --expire-at 2030-01-01T00:00:00Z")
        .ok();
    let third = value(r#"{"price":"7.25","url":"https://cdn/c","@type":"a.B","at":1709604673000}"#);
    assert_eq!(redis.get("cache:shop:3").unwrap(), third);
}

#[test]
fn a_cache_that_cannot_be_learned_stops_no_other() {
    let (redis, cli) = with_two_live_users();
    cli.write(
        "cachectl.toml",
        "from = 'rows.csv'\n[cache.shop]\nkey = 'cache:shop:{id}'\n[cache.user]\nkey = 'cache:user:{id}'\n",
    );
    let ran = cli.run("preheat --learn").exits(1);
    ran.says("under [cache.shop]")
        .says("cache user: --learn needs 2 live values");
    assert_eq!(data(&redis, "cache:shop:13"), THIRD);
    assert_eq!(redis.size(), 3);
}
