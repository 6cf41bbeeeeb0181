//! The recommendation, the terminal's table and the HTML page.

use rustix::process::Signal;

use crate::support::*;

#[test]
fn with_no_flags_it_makes_the_trade_plain() {
    let cli = Cli::offline();
    let ran = cli
        .run("simulate")
        .ok()
        .prints("breakdown (model)")
        .prints("Use logical (old data is served during a rebuild): no request failed or waited")
        .prints("against 186 at once under a plain TTL")
        .prints("It costs stale answers (4.0%, by up to 201 ms) and a preheat of every key")
        .prints("mutex costs waits (4.0%, up to 202 ms)");
    for ran in [ran, cli.run("simulate --strategy all").ok()] {
        // Sentences are wrapped only on a terminal.
        let figures = ran.stdout.splitn(3, "\n\n").nth(2).unwrap();
        let (figures, _) = figures.split_once("What decided it").unwrap();
        assert!(
            figures.lines().all(|line| line.chars().count() <= 80),
            "{ran}"
        );
    }
    cli.run("simulate --list")
        .ok()
        .prints("holder-crash")
        .prints("follow");
    cli.run("simulate --ttl 1h").ok().prints("Nothing expired");
}

#[test]
fn the_recommendation_follows_the_figures() {
    for (flags, best) in [
        ("--strategy none,mutex", "mutex"),
        ("--strategy none,mutex,hybrid --keys 50", "hybrid"),
        ("--strategy all --scenario origin-outage", "logical"),
        (
            "--strategy all --keys 20 --update-rate 5 --ttl 8s",
            "follow",
        ),
        ("--scenario cold-start", "mutex"),
        ("--assert stale==0", "mutex"),
    ] {
        let document = Cli::offline()
            .run(&format!("simulate --json --rate 300 {flags}"))
            .json();
        assert_eq!(document["recommended"], best, "{flags}");
        let verdict = document["verdict"].as_array().unwrap();
        assert_eq!(verdict.len(), 2);
        assert!(
            verdict[0]
                .as_str()
                .unwrap()
                .starts_with(&format!("Use {best} (")),
            "{flags}"
        );
    }
    Cli::offline()
        .run("simulate --strategy none,mutex --rate 100 --outage-at 1s --outage-for 1m")
        .ok()
        .prints("No strategy copes");
}

#[test]
fn a_changed_load_is_not_called_breakdown() {
    let cli = Cli::offline();
    cli.run("simulate --rate 50 --keys 9 --report out.html")
        .ok()
        .prints("custom load (model): 50 requests/s")
        .never("breakdown");
    assert!(!cli.read("out.html").contains("breakdown"));
    cli.run("simulate --scenario avalanche --rate 50")
        .ok()
        .prints("avalanche, adjusted");
}

#[test]
fn the_page_has_a_verdict_its_tables_and_a_shaded_chart_for_each_strategy() {
    let cli = Cli::offline();
    let load = "--rate 200 --outage-at 3s --outage-for 2s --spike 2 --spike-at 6s --spike-for 1s";
    cli.run(&format!(
        "simulate --strategy all {load} --assert logical.p99_ms<5 --report out.html"
    ))
    .ok();
    let page = cli.read("out.html");
    let order = [
        "Use logical",
        "logical.p99_ms&lt;5",
        "What decided it",
        "<h2>Figures",
        "<figure",
        "cachectl simulate --",
    ];
    assert!(order.map(|part| page.find(part).expect(part)).is_sorted());
    assert_eq!(page.matches("<table").count(), 2);
    assert_eq!(page.matches("<figure").count(), 9);
    let drawings = page.matches("<svg").count();
    assert_eq!(
        page.matches(r#"class="outage" x="300.0" width="200.0""#)
            .count(),
        drawings
    );
    assert_eq!(
        page.matches(r#"class="spike" x="600.0" width="100.0""#)
            .count(),
        drawings
    );
    for part in ["http", "<script", "src=", "url(", "NaN"] {
        assert!(!page.contains(part), "{part}");
    }
}

#[test]
fn a_traces_text_stays_text() {
    let cli = Cli::offline();
    cli.write("<b>.csv", "1,<script>alert(1)</script>\n2,\x1b[2J\n");
    cli.run(
        "simulate --trace <b>.csv --trace-key (<script>.*|.+) --vary ttl=1ms,1s --report out.html",
    )
    .ok()
    .never("\x1b");
    let page = cli.read("out.html");
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("&lt;b&gt;.csv"));
    assert!(!page.contains("<script") && !page.contains("<b>.csv") && !page.contains('\x1b'));
}

#[test]
fn a_failed_run_leaves_an_existing_page_as_it_was() {
    let (redis, cli) = setup();
    cli.write("old.html", "last week's");
    let live = "simulate --live --duration 10m --report";
    for page in ["old.html", "new.html"] {
        let running = cli.spawn(&format!("{live} {page}"));
        wait_until("it has a key", || redis.size() > 0);
        signal(&running.child, Signal::INT);
        running.wait().exits(130);
        cli.run(&format!("simulate --trace absent --report {page}"))
            .exits(2);
    }
    assert_eq!(cli.read("old.html"), "last week's");
    assert!(!cli.path("new.html").exists());

    // A failed assertion is a result, and the page shows it.
    cli.shell("ln -s old.html link.html").ok();
    cli.run("simulate --rate 50 --assert none.stale>0 --report link.html")
        .exits(1);
    assert!(
        cli.read("old.html")
            .contains("since none.stale&gt;0 (it is 0) failed")
    );
}

#[test]
fn a_peak_that_is_a_hundredth_of_anothers_is_still_drawn() {
    let cli = Cli::offline();
    let ran = cli
        .run("simulate --strategy none,mutex --report r.html")
        .ok();
    let mut lines = ran
        .stdout
        .lines()
        .skip_while(|line| !line.starts_with("Loads at once"));
    assert!(lines.next().unwrap().ends_with("(log scale)"));
    assert!(lines.nth(1).unwrap().contains('▂'), "{ran}");
    assert!(cli.read("r.html").contains("Loads at once, log scale"));
}

#[test]
fn varied_runs_are_drawn_against_the_setting_and_each_keeps_its_strategies_together() {
    let cli = Cli::offline();
    cli.run("simulate --strategy none,mutex --vary rate=50,100,200 --assert origin_peak<30 --report r.html").ok();
    let page = cli.read("r.html");
    assert!(page.contains("origin_peak against rate") && page.contains(r#"class="limit""#));
    assert_eq!(page.matches("<polyline").count(), 2);
    let grids = page.split(r#"<div class="charts">"#).skip(1);
    assert_eq!(
        grids
            .map(|grid| grid.matches("<figure").count())
            .collect::<Vec<_>>(),
        [2, 2, 2]
    );
}
