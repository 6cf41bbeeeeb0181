//! The hazards. Each takes any writer.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use rustix::process::Signal;

use super::*;

pub(super) fn interference(writer: &Writer, theirs: Option<&str>) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let (running, gate, _) = scene.hold(&redis, 0);
    scene.intervene(&redis, theirs);
    gate.open(Then::PassItOn);
    let ran = running.wait();
    // Deleting a key that is absent leaves nothing to see.
    let is_moot = theirs.is_none() && (writer.start == Absent || writer.goal == Gone);
    if writer.has_last_word || is_moot {
        return scene.is_honest(&redis, &ran, &[]);
    }
    assert_eq!(writer.values(&redis, 1)[0].as_deref(), theirs, "{ran}");
    assert_eq!(scene.undone(&redis), [1], "{ran}");
    // Those that exit 0 say that they kept the key, or have served its stale value.
    let says_so = ran.stdout.contains(r#""kept":1,"#) || writer.command.starts_with("get");
    ran.exits(if says_so { 0 } else { 4 }).json();
    scene.has_left_no_lock(&redis);
}

pub(super) fn lost_reply(writer: &Writer, theirs: Option<&str>) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let (running, gate, request) = scene.hold(&redis, 0);
    let mut server = TcpStream::connect(("127.0.0.1", redis.port)).unwrap();
    server.write_all(&request).unwrap();
    server.shutdown(Shutdown::Write).unwrap();
    server.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(scene.undone(&redis), [0; 0]);
    scene.intervene(&redis, theirs);
    gate.open(Then::HangUp);
    let ran = running.wait();
    assert_eq!(writer.values(&redis, 1)[0].as_deref(), theirs, "{ran}");
    assert!(scene.undone(&redis).iter().all(|id| *id == 1), "{ran}");
    assert!(matches!(ran.code, Some(0 | 3 | 4)), "{ran}");
    scene.has_left_no_lock(&redis);
}

fn restart_in_mid_run(scene: &Scene, redis: &mut Redis) -> Ran {
    let (running, gate, _) = scene.hold(redis, 1);
    wait_until("some keys are written", || {
        scene.keys == 1 || scene.undone(redis).len() < scene.keys as usize
    });
    redis.restart();
    gate.open(Then::HangUp);
    running.wait()
}

pub(super) fn restart(writer: &Writer) {
    let mut redis = Redis::start();
    let scene = Scene::new(writer, &redis, MANY);
    redis.tell("SAVE");
    let ran = restart_in_mid_run(&scene, &mut redis);
    scene.is_honest(&redis, &ran, writer.codes_after_rollback());
}

pub(super) fn restart_from_older_dump(writer: &Writer) {
    let mut redis = Redis::start();
    let older = |id| envelope(&shop(id).replace("19.90", "30.00"), now() + 2 * HOUR);
    match writer.collection {
        Some(collection) => collection.fill(&redis, MANY, "30.00"),
        None => redis.fill("cache:shop:", MANY, older),
    }
    if writer.start == Locked {
        redis.fill("lock:shop:", MANY, |_| "2".to_owned());
    }
    redis.tell("SAVE");
    redis.tell("FLUSHDB");
    let scene = Scene::new(writer, &redis, MANY);
    let ran = restart_in_mid_run(&scene, &mut redis);
    if writer.command.ends_with("--only missing") {
        // No key is missing any more, which is all that was asked.
        assert!(
            matches!(ran.code, Some(0 | 3)) && redis.size() == u64::from(MANY),
            "{ran}"
        );
        return;
    }
    scene.is_honest(&redis, &ran, &[3]);
}

pub(super) fn failover(writer: &Writer) {
    let watched = Watched::start();
    let scene = Scene::new(writer, &watched.primary, FEW);
    wait_until("the replica has the keys", || {
        watched.replica.snapshot() == watched.primary.snapshot()
    });
    watched.primary.tell("CLIENT PAUSE 90000 WRITE");
    let running = scene.spawn(&watched.url(), "--timeout 60s");
    wait_until("it is at its first write", || {
        let clients: String = watched.primary.ask("CLIENT LIST");
        let is_writing = |client: &str| {
            ["cmd=eval", "cmd=mset", "cmd=unlink"]
                .iter()
                .any(|command| client.contains(command))
        };
        clients.lines().any(is_writing)
    });
    watched.fail_over();
    // The old primary goes on acknowledging writes, which the new one never gets.
    watched.primary.tell("CLIENT UNPAUSE");
    scene.is_honest(
        &watched.replica,
        &running.wait(),
        writer.codes_after_rollback(),
    );
}

pub(super) fn out_of_memory(writer: &Writer) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let (running, gate, _) = scene.hold(&redis, 0);
    redis.tell("CONFIG SET maxmemory 1");
    gate.open(Then::PassItOn);
    let ran = running.wait();
    scene.is_honest(&redis, &ran, &[3]);
    if writer.goal != Gone && !writer.command.starts_with("preheat") {
        ran.says("out of memory")
            .counts(&[("failed", scene.keys.into())]);
    }
    scene.has_left_no_lock(&redis);
}

pub(super) fn interruption(writer: &Writer) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, MANY);
    let (running, gate, _) = scene.hold(&redis, 0);
    signal(&running.child, Signal::TERM);
    gate.open(Then::PassItOn);
    scene.is_honest(&redis, &running.wait(), &[143]);
    scene.has_left_no_lock(&redis);
}

pub(super) fn dry_run(writer: &Writer) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let changes = redis.info("rdb_changes_since_last_save");
    let command = writer.line(writer.command).replace("--yes", "");
    let plan = scene
        .cli
        .run(&format!("{command} --dry-run --json"))
        .ok()
        .json();
    assert_eq!(redis.info("rdb_changes_since_last_save"), changes);
    let counts = [
        &plan["planned"],
        &plan["summary"]["planned"],
        &plan["summary"]["created"],
        &plan["summary"]["updated"],
    ];
    assert_eq!(
        counts
            .iter()
            .filter_map(|count| count.as_u64())
            .sum::<u64>(),
        u64::from(scene.keys),
        "{plan}"
    );
}

pub(super) fn backup(writer: &Writer) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let before = redis.snapshot();
    scene.is_honest(
        &redis,
        &scene.spawn(&redis.url(), "--backup b.jsonl").wait(),
        &[],
    );
    scene
        .cli
        .run("restore b.jsonl --json")
        .ok()
        .counts(&[("restored", scene.keys.into())]);
    assert_eq!(redis.snapshot(), before);
}

pub(super) fn no_replica(writer: &Writer) {
    let redis = Redis::start();
    let scene = Scene::new(writer, &redis, FEW);
    let running = scene.spawn(&redis.url(), "--wait-replicas 1 --timeout 1s");
    running.wait().exits(3).says("0 replicas of 1");
}
