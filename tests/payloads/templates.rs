//! `--payload`, from each kind of source.

use crate::support::*;

const PAYLOAD: &str = r#"--zone Asia/Shanghai --payload '{"@class":"a.Shop","id":<id:string>,"price":["java.math.BigDecimal",<price>],"open":<open:bool>,"createTime":<create_time:millis?>,"distance":null}'"#;
const FIRST: &str = r#"{"@class":"a.Shop","id":"1","price":["java.math.BigDecimal",19.90],"open":true,"createTime":1709604672000,"distance":null}"#;
const SECOND: &str = r#"{"@class":"a.Shop","id":"2","price":null,"open":false,"distance":null}"#;
const HEADER: &str = "id,price,open,create_time,password";

#[test]
fn every_kind_of_file_gives_the_same_payloads() {
    let (redis, cli) = setup();
    for rows in [
        format!("{HEADER}\n1,19.90,1,2024-03-05 10:11:12,x\n2,,0,,y\n"),
        "ID;Price;Open;Create Time\r\n1;19,90;TRUE;2024/3/5 10:11:12\r\n2;NULL;FALSE;NULL\r\n".into(),
        r#"[{"id":1,"price":19.90,"open":true,"createTime":"2024-03-05T02:11:12Z"},{"id":2,"open":0}]"#.into(),
        r#"{"id":{"$numberLong":"1"},"price":19.90,"open":1,"create_time":{"$date":"2024-03-05T02:11:12Z"}}
           {"id":{"$numberLong":"2"},"price":null,"open":0,"create_time":null}"#.into(),
    ] {
        redis.tell("FLUSHALL");
        cli.write("rows", &rows).run(&format!("preheat rows $K {PAYLOAD}")).ok();
        assert_eq!(data(&redis, "cache:shop:1"), FIRST, "{rows}");
        assert_eq!(data(&redis, "cache:shop:2"), SECOND, "{rows}");
    }
}

#[test]
fn a_command_gives_its_row_to_the_template() {
    let (redis, cli) = setup();
    let row = r#"{"id":1,"price":19.90,"open":1,"create_time":"2024-03-05 10:11:12"}"#;
    let refresh = format!("refresh cache:shop:1 $K --exec 'cat row' {PAYLOAD}");
    cli.write("row", row).run(&refresh).ok();
    assert_eq!(data(&redis, "cache:shop:1"), FIRST);

    for (bad, why) in [
        (row.replace("price", "prise"), "no field price"),
        ("42".into(), "no field id"),
    ] {
        cli.write("row", bad).run(&refresh).exits(3).says(why);
        assert_eq!(data(&redis, "cache:shop:1"), FIRST);
    }
}

#[test]
fn a_placeholder_with_no_format_has_the_type_of_its_whole_column() {
    let (redis, cli) = setup();
    cli.write("rows.csv", "id,zip,on\n1,10115,t\n2,01067,f\n");
    cli.run(r#"preheat rows.csv $K --payload '[<id>,"<id>",<zip>,<zip:number>,<on>]'"#)
        .ok();
    assert_eq!(
        data(&redis, "cache:shop:1"),
        r#"[1,"1","10115",10115,true]"#
    );
}

#[test]
fn a_cell_that_does_not_fit_is_a_bad_row_with_its_line() {
    let (redis, cli) = setup();
    for (cells, why) in [
        ("1,03/04/2024", "add dmy or mdy"),
        ("1,45366.42", "serial number"),
        ("1,0000-00-00 00:00:00", "zero date"),
        (
            "maybe,2024-03-05",
            "column open holds maybe, which is not a boolean",
        ),
    ] {
        cli.write(
            "rows.csv",
            format!("{HEADER}\n1,19.90,1,2024-03-05 10:11:12,x\n2,5,{cells},y\n"),
        );
        let preheat = format!("preheat rows.csv $K {PAYLOAD}");
        cli.run(&preheat).exits(2).says("rows.csv line 3").says(why);
        assert_eq!(redis.size(), 0);
        cli.run(&format!("{preheat} --skip-bad")).says("line 3");
        assert_eq!(redis.size(), 1);
        redis.tell("FLUSHALL");
    }
}

#[test]
fn a_mistake_in_the_flags_is_refused_whole() {
    let (redis, cli) = setup();
    cli.write(
        "rows.csv",
        "id;sold;at\n1;950;\n2;1.250;2024-03-05 10:11:12\n",
    );
    for (template, why) in [
        (
            r#"{"id":<id:strng>}"#,
            "<id:strng <-- here; did you mean string?",
        ),
        (r#"{"n":<solt>}"#, "did you mean sold?"),
        (r#"{"at":<at:millis>}"#, "--zone Asia/Shanghai"),
        (r#"{"n":<sold:number>}"#, "1.250 is ambiguous"),
    ] {
        let preheat = format!("preheat rows.csv $K --skip-bad --payload '{template}'");
        cli.run(&preheat).exits(2).says(why);
    }
    cli.write(
        "cachectl.toml",
        "[cache.shop]\nkey = 'cache:shop:{id}'\npayload = '{\"id\":<id}'\n",
    );
    cli.run("preheat rows.csv")
        .exits(2)
        .says("cachectl.toml line 3")
        .says("<-- here");
    assert_eq!(redis.size(), 0);
}

/// The first block of that language under a heading of the manual's page on payloads.
fn from_the_manual(heading: &str, language: &str) -> String {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/payloads.md")).unwrap();
    let (_, section) = page.split_once(heading).unwrap();
    let (_, block) = section.split_once(&format!("```{language}\n")).unwrap();
    block.split_once("```").unwrap().0.trim().to_owned()
}

#[test]
fn the_manuals_product_with_its_skus_is_written_and_learned_again() {
    const HEADING: &str = "## A product with its SKUs";
    let (redis, cli) = setup();
    let database = Database::mariadb();
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    database.run(
        "create table product (id bigint primary key, name varchar(40), create_time datetime);
         create table sku (id bigint primary key, product_id bigint, price decimal(8,2), launch_date date);
         insert into product values (1, 'Green tea', '2024-03-15 10:20:31'), (2, 'Teapot', '2023-11-02 03:04:05'),
           (3, 'Cup', null);
         insert into sku values (12, 1, 35, null), (11, 1, 19.9, '2024-04-01'), (21, 2, 100, '2023-12-25')",
    );
    cli.write("cachectl.toml", from_the_manual(HEADING, "toml"));
    let expected: String = from_the_manual(HEADING, "json")
        .lines()
        .map(str::trim)
        .collect();
    cli.run("preheat").ok();
    assert_eq!(data(&redis, "cache:product:1"), expected);
    assert!(data(&redis, "cache:product:3").contains(r#""skus":["java.util.ArrayList",[]]"#));

    database.run("insert into sku values (31, 3, 5, '2025-01-02')");
    cli.run("refresh cache:product:3").ok();
    let by_template = data(&redis, "cache:product:3");
    assert!(
        by_template.contains(r#"5.00],"launchDate":[2025,1,2]"#),
        "{by_template}"
    );
    redis.tell("DEL cache:product:3");
    cli.run("refresh cache:product:3 --learn")
        .ok()
        .says("2 of 2");
    assert_eq!(data(&redis, "cache:product:3"), by_template);
}
