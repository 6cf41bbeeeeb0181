//! Odd cells and rows that spreadsheets and database clients leave among the data.

use super::*;

#[test]
fn empty_cells_are_null_where_the_file_shows_it() {
    assert_eq!(
        payloads("id,note\n1,hi\n2,\n3,\"\"\n", "")[1..],
        [r#"{"id":2,"note":null}"#, r#"{"id":3,"note":""}"#]
    );
    assert_eq!(
        payloads("id,a,b\n1,,\"\"\n2,x,\"\"\n", "")[0],
        r#"{"id":1,"a":null,"b":""}"#
    );
    assert_eq!(
        payloads("id,note\n1,hi\n2,\n", "")[1],
        r#"{"id":2,"note":""}"#
    );
    for date in [
        "2024-03-05",
        "2024-03-05T10:11:12Z",
        "2024/3/5 10:11",
        "05.03.2024",
    ] {
        for empty in ["", "\"\""] {
            let file = format!("id,at\n1,{date}\n2,{empty}\n");
            assert_eq!(payloads(file, "")[1], r#"{"id":2,"at":null}"#, "{date}");
        }
    }
}

#[test]
fn a_word_among_numbers_makes_text_with_a_warning() {
    let rooms = "id,room\n1,101\n2,102\n3,B12\n";
    dry_run(rooms, "")
        .ok()
        .says("line 4: B12 makes column room text");
    assert_eq!(payloads(rooms, "")[0], r#"{"id":1,"room":"101"}"#);
    for rows in [
        "1,Lobby\n2,5\n",
        "1,5\nOnce upon a time,6\n3,7\n",
        "1,5\n2,6\nB3,7\n",
        "1,true\n2,maybe\n",
        "1,950\n2,1 250\n3,12 000\n",
    ] {
        dry_run(format!("id,a\n{rows}"), "")
            .ok()
            .says("makes column");
    }
    for rows in [
        "1,5\n2,B12\n3,n/a\n",
        "1,5\n2,12%\n",
        "1,5\n2,１９\n",
        "1,5\n2,1 234\n",
        "1,5\n2,2024-01-05\n",
        "1,5\n2,6\n3,Total\n",
        "unit,EUR\nA1,5\nA2,6\n",
    ] {
        dry_run(format!("id,a\n{rows}"), "")
            .exits(2)
            .says("not a plain number");
    }
}

#[test]
fn numbers_in_other_spellings_are_read_or_named() {
    for flags in ["", "--type price=number"] {
        assert_eq!(
            payloads("id,price\n1,.55\n2,-.5\n", flags),
            [r#"{"id":1,"price":0.55}"#, r#"{"id":2,"price":-0.5}"#]
        );
        assert_eq!(
            payloads("id;price\n1;,55\n", flags),
            [r#"{"id":1,"price":0.55}"#]
        );
    }
    for flags in ["", "--columns sold"] {
        dry_run("id;sold\n999;950\n1.001;1.250\n", flags)
            .exits(2)
            .says("line 3")
            .says("ambiguous");
    }
    dry_run("id;sold\n1;950\n2;1.250\n", "")
        .exits(2)
        .says("ambiguous");
    dry_run("id;kg\n1;1.250\n", "")
        .ok()
        .says("read as decimals");
    dry_run("id;kg\n1;1.250\n2;0.5\n3;2\n", "")
        .ok()
        .never("decimals");

    let hashes = "id,commit\n1,1e2641\n2,9535e6\n";
    assert_eq!(payloads(hashes, "")[1], r#"{"id":2,"commit":"9535e6"}"#);
    dry_run(hashes, "").ok().says("makes column commit text");
    dry_run("id,n\n1,1e5\n", "").ok().says("--type n=string");
    assert_eq!(
        payloads("id,n\n1,1e20\n2,1.5e-7\n", "")[0],
        r#"{"id":1,"n":1e20}"#
    );
}

#[test]
fn a_stray_mark_on_an_id_is_a_bad_row() {
    for id in [
        "`123",
        "\u{1}123",
        "\u{feff}123",
        "123\u{200b}",
        "123\u{7f}",
    ] {
        let csv = format!("id,a\n1,x\n{id},y\n");
        dry_run(&csv, "")
            .exits(2)
            .says("line 3")
            .says("stray character");
        assert_eq!(dry_run(&csv, "--skip-bad").exits(1).lines().len(), 1);
    }
    dry_run(r#"[{"id":"\t123"}]"#, "").exits(2).says("U+0009");
    dry_run("id,a\n`123,x\n", "--type id=string")
        .ok()
        .prints("cache:shop:`123");
}

#[test]
fn rules_and_row_counts_are_not_rows() {
    for file in [
        "id,name\n--,----\nA1,Tea\n",
        "id,name\n--,----\nA1,Tea\n\n(1 rows affected)\n",
        "id\tname\n==\t====\nA1\tTea\n---\t---\n",
        "| id | name |\n|:--|--:|\n| A1 | Tea |\n",
        "+----+------+\n| id | name |\n+----+------+\n| A1 | Tea  |\n+----+------+\n",
    ] {
        assert_eq!(
            payloads(file, ""),
            [r#"{"id":"A1","name":"Tea"}"#],
            "{file}"
        );
    }
}
