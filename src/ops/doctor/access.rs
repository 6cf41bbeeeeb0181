//! Tries each command that cachectl needs, in ways that can leave no key behind.

use super::Finding;
use crate::cache::Cache;
use crate::error::Failure;
use crate::key::Key;
use crate::store::{Deployment, Store};
use crate::text::{excerpt, list, printable};

/// The permission that is being tried, the key, and the command.
type Probe<'a> = (&'a str, &'a [u8], Vec<&'a [u8]>);

/// A key that fits the cache's template and that no application has.
pub fn probe_key(cache: &Cache) -> Key {
    let unique = format!("cachectl-doctor-{:016x}", fastrand::u64(..));
    let template = cache
        .template()
        .filter(|template| !template.fields().is_empty());
    template.map_or_else(
        || format!("cache:{unique}").into_bytes(),
        |t| t.with_every_field(&unique),
    )
}

/// Whether the cache's keys can be read.
pub fn check(
    store: &mut Store,
    cache: &Cache,
    key: &[u8],
    findings: &mut Vec<Finding>,
) -> Result<bool, Failure> {
    let lock = cache.lock.name.of(key)?;
    // The writes are conditional on the key existing, which it does not. MSET has no such form, so
    // it is undone within the same script.
    let undone = |write: &str| {
        format!("redis.call('DEL',KEYS[1]) redis.call({write}) return redis.call('DEL',KEYS[1])")
    };
    let (mset, hset) = (undone("'MSET',KEYS[1],''"), undone("'HSET',KEYS[1],'a',1"));
    let mut probes: Vec<Probe> = vec![
        ("get", key, vec![b"GET", key]),
        ("mget", key, vec![b"MGET", key]),
        ("pttl", key, vec![b"PTTL", key]),
        ("type", key, vec![b"TYPE", key]),
        ("exists", key, vec![b"EXISTS", key]),
        ("strlen", key, vec![b"STRLEN", key]),
        ("set", key, vec![b"SET", key, b"", b"XX"]),
        ("del", key, vec![b"DEL", key]),
        (
            "eval",
            key,
            vec![b"EVAL", b"return redis.call('EXISTS',KEYS[1])", b"1", key],
        ),
        ("mset", key, vec![b"EVAL", mset.as_bytes(), b"1", key]),
        ("set", &lock, vec![b"SET", &lock, b"", b"XX"]),
        ("pexpire", &lock, vec![b"PEXPIRE", &lock, b"1"]),
    ];
    if cache.lock.kind == crate::store::LockKind::Redisson {
        probes.push(("hset", &lock, vec![b"EVAL", hset.as_bytes(), b"1", &lock]));
        probes.push(("hexists", &lock, vec![b"HEXISTS", &lock, b"a"]));
    }

    let (mut commands, mut prefixes, mut said) = (Vec::new(), Vec::new(), None);
    let mut readable = true;
    for (index, (name, key, words)) in probes.into_iter().enumerate() {
        // A script cannot speak for the command inside it when it is refused itself.
        let masked = name != "eval"
            && words[0] == b"EVAL"
            && (commands.contains(&"eval") || commands.contains(&"del"));
        let objection = match store.objection(key, &words) {
            Ok(Some(objection)) if !masked => objection,
            Ok(_) => continue,
            // A full or read-only server, as opposed to one that has gone away.
            Err(failure) if store.objection(key, &[b"EXISTS", key]).is_ok() => {
                findings.push(Finding::problem(
                    "permissions",
                    failure.message,
                    failure.fix.unwrap_or_default(),
                ));
                return Ok(readable);
            }
            Err(failure) => return Err(failure),
        };
        readable &= index > 4 && key != lock;
        let stem = printable(key)
            .split("cachectl-doctor-")
            .next()
            .unwrap_or_default()
            .to_owned();
        match objection.contains("permission")
            && objection.contains("key")
            && !objection.contains("to run")
        {
            true if !prefixes.contains(&stem) => prefixes.push(stem),
            false if !commands.contains(&name) => commands.push(name),
            _ => {}
        }
        said.get_or_insert(objection);
    }

    findings.push(match said {
        None => Finding::ok(
            "permissions",
            "reading, writing, scripts and locks are allowed",
        ),
        Some(said) => {
            let denied = commands
                .iter()
                .map(|name| name.to_uppercase())
                .chain(prefixes.iter().map(|stem| format!("keys under {stem}")));
            let grants = commands
                .iter()
                .map(|name| format!("+{name}"))
                .chain(prefixes.iter().map(|stem| format!("~{stem}*")));
            Finding::problem(
                "permissions",
                format!("not allowed: {} ({})", list(denied), excerpt(said, 120)),
                format!(
                    "ACL SETUSER <user> {}",
                    grants.collect::<Vec<_>>().join(" ")
                ),
            )
        }
    });
    let scans = store.deployment() != Deployment::Proxy
        && store
            .objection(key, &[b"SCAN", b"0", b"COUNT", b"1"])?
            .is_none();
    if !scans {
        let fix = "name keys, or use --keys-from; with an ACL, grant +scan";
        findings.push(Finding::warning(
            "scan",
            "SCAN is not available, so patterns cannot be used and no keys were sampled",
            fix,
        ));
    }
    Ok(readable && scans)
}
