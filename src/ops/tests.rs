//! What each rule decides for a key. No server is involved.

use std::time::Duration;

use super::refresh::{Decision, Job, Renew, Rule};
use super::sync::{Equalize, NoRow};
use crate::cache::Outcome::{self, *};
use crate::config::tests::cache;
use crate::source::Loaded;
use crate::store::{Action, Found, Stored};
use crate::time::{self, HOUR, MINUTE};
use crate::write::{LayoutGuard, MemoryGuard};

const ROW: &str = r#"{"id":1,"price":19.90}"#;

fn envelope(data: &str, from_now: i64) -> Option<String> {
    Some(format!(
        r#"{{"data":{data},"expireTime":{}}}"#,
        time::now() + from_now
    ))
}

/// The outcome for a named key that holds `stored` and whose load gives `row`, and what is written.
fn verdict(
    rule: &dyn Rule,
    config: &str,
    stored: Option<String>,
    row: Option<&str>,
) -> (Outcome, &'static str) {
    let cache = cache(config);
    let stored = stored.map_or(Stored::Absent, |value| Stored::Bytes(value.into()));
    let found = Found::new(b"cache:shop:1".to_vec(), stored);
    let job = Job::new(&found, &cache, true);
    if let Some(report) = rule.pass_over(&job, &found) {
        return (report.outcome, "nothing");
    }
    let loaded = row.map(|row| Loaded {
        payload: row.into(),
        ttl: None,
    });
    match rule.decide(&job, &found, loaded.as_ref()) {
        Decision::Write(report) => (report.outcome, "the row"),
        Decision::Remove(Action::Delete, report) => (report.outcome, "a deletion"),
        Decision::Remove(_, report) => (report.outcome, "a null marker"),
        Decision::Leave(report) => (report.outcome, "nothing"),
    }
}

#[test]
fn refresh_writes_what_is_due_and_refuses_what_is_no_envelope() {
    let rule = Renew {
        within: Some(2 * MINUTE),
        guard: LayoutGuard::On,
        longest_wait: Duration::MAX,
    };
    let with_row = |stored| verdict(&rule, "", stored, Some(ROW));
    assert_eq!(with_row(envelope(ROW, HOUR)), (Skipped, "nothing"));
    assert_eq!(with_row(envelope(ROW, MINUTE)), (Refreshed, "the row"));
    assert_eq!(with_row(None), (Refreshed, "the row"));
    assert_eq!(with_row(Some(ROW.into())), (Refused, "nothing"));
    let entity = r#"{"data":1,"expireTime":1714950480000,"code":"A1"}"#;
    assert_eq!(with_row(Some(entity.into())), (Refused, "nothing"));
    let local_time = r#"{"data":1,"expireTime":"2020-01-02T03:04:05"}"#;
    assert_eq!(with_row(Some(local_time.into())), (Refused, "nothing"));

    let without_row = |config| verdict(&rule, config, envelope(ROW, -HOUR), None);
    assert_eq!(without_row(""), (Gone, "nothing"));
    assert_eq!(without_row("on-gone = 'delete'"), (Gone, "a deletion"));
    assert_eq!(without_row("on-gone = 'null'"), (Gone, "a null marker"));
}

#[test]
fn sync_writes_only_what_the_application_would_see_as_different() {
    let rule = Equalize {
        within: None,
        guard: LayoutGuard::On,
        longest_wait: Duration::MAX,
        memory_guard: MemoryGuard::On,
        no_row: NoRow::Gone,
        has_room: true,
    };
    let with_row = |config, stored| verdict(&rule, config, stored, Some(ROW));
    assert_eq!(
        with_row("", envelope(r#"{"price":19.9,"id":1}"#, -HOUR)),
        (Same, "nothing")
    );
    assert_eq!(
        with_row("", envelope(r#"{"id":1,"price":25}"#, HOUR)),
        (Updated, "the row")
    );
    assert_eq!(
        with_row(
            "ignore-field = ['price']",
            envelope(r#"{"id":1,"price":25}"#, HOUR)
        ),
        (Same, "nothing")
    );
    assert_eq!(with_row("", envelope("null", HOUR)), (Updated, "the row"));
    assert_eq!(with_row("", None), (Created, "the row"));
    assert_eq!(with_row("existing-only = true", None), (Same, "nothing"));
    assert_eq!(
        with_row("existing-only = true", Some(String::new())),
        (Created, "the row")
    );
    assert_eq!(with_row("envelope = 'none'", None), (Same, "nothing"));

    let renewing = Equalize {
        within: Some(2 * MINUTE),
        ..rule
    };
    assert_eq!(
        verdict(&renewing, "", envelope(ROW, MINUTE), Some(ROW)),
        (Renewed, "the row")
    );
    let deleting = "on-gone = 'delete'";
    assert_eq!(
        verdict(&rule, deleting, envelope(ROW, HOUR), None),
        (Gone, "a deletion")
    );
    assert_eq!(
        verdict(&rule, deleting, Some(String::new()), None),
        (Same, "nothing")
    );
    let in_doubt = Equalize {
        no_row: NoRow::TooMany,
        ..rule
    };
    assert_eq!(
        verdict(&in_doubt, deleting, envelope(ROW, HOUR), None),
        (Refused, "nothing")
    );
}
