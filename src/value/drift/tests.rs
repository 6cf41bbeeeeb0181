use super::*;

/// Each mismatch as its path and its sort, with `!` if the reader throws.
fn compare(new: &str, live: &str) -> Vec<String> {
    let found = Outline::of(new.as_bytes()).mismatches(&Outline::of(live.as_bytes()));
    let describe = |mismatch: &Mismatch| {
        let how = format!("{:?}", mismatch.how);
        let sort = how.split(['(', ' ']).next().unwrap();
        let mark = if mismatch.throws { "!" } else { "" };
        format!("{} {sort}{mark}", mismatch.path)
    };
    found.iter().map(describe).collect()
}

#[test]
fn date_spellings_are_compared() {
    let sql = r#"{"t":"2024-03-05 10:11:12"}"#;
    for (live, expected) in [
        (r#"{"t":"2023-01-02T03:04:05"}"#, "t Date"),
        (r#"{"t":"2023-01-02 03:04:05.678"}"#, "t Date"),
        (r#"{"t":"Aug 7, 2023, 9:07:35 PM"}"#, "t Date"),
        (r#"{"t":1700000000000}"#, "t Date"),
        (r#"{"t":[2023,1,2,3,4]}"#, "t Date!"),
        (r#"{"t":{"year":2023,"month":1,"day":2}}"#, "t Date!"),
    ] {
        assert_eq!(compare(sql, live), [expected], "{live}");
    }
    assert_eq!(
        compare(r#"{"payTime":1700000000}"#, r#"{"payTime":1700000000000}"#),
        ["payTime Date"]
    );
}

#[test]
fn other_data_in_the_same_format_is_no_mismatch() {
    let new = r#"{"t":"2024-03-05T10:11:12.5","a":[2024,11,12,1,2,3],"id":1234567890,"n":null,
            "attrs":{"size":1},"hours":"9:00-22:00","l":[]}"#;
    let live = r#"{"t":"2023-01-02T03:04:05","a":[2023,1,2,3,4],"id":1234567890123,"n":"x",
            "attrs":{"colour":"red"},"hours":"10:00-22:00","l":[{"a":1}],"distance":null}"#;
    assert_eq!(compare(new, live), [""; 0]);
}

#[test]
fn tags_wrappers_and_members_are_compared_at_any_depth() {
    let live = r#"{"@class":"a.P","id":["java.lang.Long",1],"price":["java.math.BigDecimal",1],
            "skus":["java.util.ArrayList",[{"@class":"a.Sku","skuId":"1"}]],"name":"x"}"#;
    let new = r#"{"@class":"a.P","id":1,"price":1,"skus":[{"sku_id":1}],"password":"x"}"#;
    assert_eq!(
        compare(new, live),
        [
            "id NoWrapper",
            "price NoWrapper!",
            "skus NoWrapper!",
            "skus[] NoTag!",
            "skus[].sku_id Name",
            "skus[].sku_id Type",
            "password Added",
            "name Lacking",
        ]
    );
    assert_eq!(
        compare(r#"{"@class":"a.Sku","id":1}"#, r#"["a.Sku",{"id":1}]"#),
        [" NoWrapper!"]
    );
}
