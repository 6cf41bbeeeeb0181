//! The commands inside the deployment examples, with their config file, on a real database.

use crate::service::stop;
use crate::support::*;

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{ROOT}/examples/deploy/{name}")).unwrap()
}

/// What follows `start` on each line that has it.
fn after<'a>(text: &'a str, start: &str) -> Vec<&'a str> {
    let rests = text.lines().filter_map(|line| line.split_once(start));
    rests.map(|(_, rest)| rest).collect()
}

fn container_command(manifest: &str) -> String {
    let words: Vec<String> = serde_json::from_str(after(manifest, "args: ")[0]).unwrap();
    words.join(" ")
}

#[test]
fn the_job_the_services_and_the_workflow_work() {
    let database = Database::postgres_with("-c wal_level=logical");
    database.run(&std::fs::read_to_string(format!("{ROOT}/examples/shop.sql")).unwrap());
    database.run("grant select on shop to app; alter role app replication; create publication cachectl for table shop");
    let (redis, cli) = setup();
    let cli = cli.with("CACHECTL_SQL_URL", &database.url).with(
        "CACHECTL_CONFIG",
        &format!("{ROOT}/examples/deploy/cachectl.toml"),
    );
    let workflow = example("verify-cache.yml");
    let gates = after(&workflow, "run: cachectl ");
    cli.run(gates[0]).exits(1);
    cli.run(&container_command(&example("preheat-job.yaml")))
        .ok();

    let deployment = example("sync-deployment.yaml");
    let unit = example("cachectl-sync.service");
    let services = [
        container_command(&deployment),
        after(&unit, "ExecStart=/usr/local/bin/cachectl ")[0].to_owned(),
    ];
    for (price, service) in ["21.00", "22.00"].into_iter().zip(services) {
        let port = free_port();
        let (command, _) = service.rsplit_once(' ').unwrap();
        let running = cli.spawn(&format!("{command} 127.0.0.1:{port}"));
        for probe in after(&deployment, "httpGet: { path: ") {
            let path = probe.split(',').next().unwrap();
            wait_until("the probe passes", || {
                http(port, path).starts_with("HTTP/1.1 200")
            });
        }
        database.run(&format!("update shop set avg_price = {price} where id = 1"));
        wait_until("the price has arrived", || {
            data(&redis, "cache:shop:1").contains(price)
        });
        stop(running);
    }
    assert_eq!(gates.len(), 2);
    gates.iter().for_each(|gate| drop(cli.run(gate).ok()));
    let dockerfile = example("Dockerfile");
    assert!(dockerfile.contains(r#"CMD ["--help"]"#));
    for copied in after(&dockerfile, "COPY ")
        .iter()
        .filter(|rest| !rest.starts_with("--from"))
    {
        let (sources, _) = copied.rsplit_once(' ').unwrap();
        assert!(
            sources
                .split(' ')
                .all(|path| std::path::Path::new(ROOT).join(path).exists())
        );
    }
    let image = format!("cachectl:{}", env!("CARGO_PKG_VERSION"));
    assert!(dockerfile.contains(&image) && deployment.contains(&image));
}

#[test]
fn each_alert_fires_in_its_fault_and_no_other() {
    let mut promtool = std::process::Command::new(program("promtool"));
    succeed(promtool.args([
        "test",
        "rules",
        &format!("{ROOT}/tests/data/alerts-test.yml"),
    ]));
}
