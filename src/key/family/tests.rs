use super::*;

fn grouped(keys: impl IntoIterator<Item = Key>) -> Vec<Family> {
    let mut grouping = Grouping::default();
    for key in keys {
        grouping.add(key, 0);
    }
    grouping.families()
}

/// Each family's template and count, by template.
fn templates<T: Into<Key>>(keys: impl IntoIterator<Item = T>) -> Vec<(String, u64)> {
    let families = grouped(keys.into_iter().map(Into::into));
    let mut found: Vec<_> = families
        .iter()
        .map(|family| (family.template(), family.members.count))
        .collect();
    found.sort();
    found
}

#[track_caller]
fn assert_families<T: Into<Key>>(keys: impl IntoIterator<Item = T>, expected: &[(&str, u64)]) {
    let found = templates(keys);
    let found: Vec<_> = found.iter().map(|(key, count)| (&**key, *count)).collect();
    assert_eq!(found, expected);
}

fn random(rng: &mut fastrand::Rng, alphabet: &str, length: usize) -> String {
    let pick = |_| char::from(*rng.choice(alphabet.as_bytes()).unwrap());
    (0..length).map(pick).collect()
}

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";

#[test]
fn one_key_shows_its_ids() {
    for (key, template) in [
        ("cache:shop:1", "cache:shop:{id}"),
        ("shop::-1", "shop::{id}"),
        ("stock:7:12", "stock:{id}:{id2}"),
        ("stock:7_12", "stock:{id}_{id2}"),
        ("user:{42}:profile", "user:{{{id}}}:profile"),
        ("{shop}:1", "{{shop}}:{id}"),
        ("CACHE_SHOP_12", "CACHE_SHOP_{id}"),
        ("cache:shop12", "cache:shop{id}"),
        ("c:Shop_12", "c:Shop_{id}"),
        ("c:SHOP_12", "c:SHOP_{id}"),
        ("c:getById(12)", "c:getById({id})"),
        ("q:id=12&t=1", "q:id={id}&t={id2}"),
        ("s:jHoVlChXwtoRBruqdrZV3Q", "s:{token}"),
        ("app.shop.12", "app.shop.{id}"),
        ("oauth2:v1:client:5", "oauth2:v1:client:{id}"),
        ("page::SimpleKey [1,20]", "page::SimpleKey [{id},{id2}]"),
        ("visits:2024-03-05", "visits:{date}"),
        ("商铺:1", "商铺:{id}"),
        ("cache:shop-type:list", "cache:shop-type:list"),
        ("getUserInfoByUserId:1", "getUserInfoByUserId:{id}"),
        ("o:3f2b8c1e-9d4a-4b7e-8a21-0c5d6e7f8a9b", "o:{id}"),
        ("o_3f2b8c1e-9d4a-4b7e-8a21-0c5d6e7f8a9b", "o_{id}"),
        ("login:3f2b8c1e9d4a4b7e8a210c5d6e7f8a9b", "login:{token}"),
        ("login_3f2b8c1e9d4a4b7e8a210c5d6e7f8a9b", "login_{token}"),
        ("jwt:eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOjF9.x-Y_3", "jwt:{token}"),
    ] {
        assert_families([key], &[(template, 1)]);
    }
}

#[test]
fn many_words_in_one_place_are_a_field() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut keys = Vec::new();
    for id in 0..200 {
        let name = random(&mut rng, LOWER, 7);
        keys.push(format!("user:{name}"));
        keys.push(format!("user:{name}:cart"));
        keys.push(format!("user:detail:{id}"));
        keys.push(format!("seen:{name}:{id}"));
        keys.push(format!("sku:{}-{id}", random(&mut rng, "ABCD", 2)));
        keys.push(format!("link:{}", random(&mut rng, "0123456789abcdef", 6)));
        keys.push(format!("t:{}", random(&mut rng, "abcdefgABCDEFG012-_", 22)));
    }
    assert_families(
        keys,
        &[
            ("link:{name}", 200),
            ("seen:{name}:{id}", 200),
            ("sku:{name}", 200),
            ("t:{token}", 200),
            ("user:detail:{id}", 200),
            ("user:{name}", 200),
            ("user:{name}:cart", 200),
        ],
    );
    assert_families(["user::ann", "user::bob"], &[("user::{name}", 2)]);
}

#[test]
fn caches_under_one_prefix_stay_apart() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut keys = vec!["cache:shop:list".to_owned(), "cache:shop:1".to_owned()];
    for _ in 0..40 {
        keys.push(format!("cache:{}:1", random(&mut rng, LOWER, 6)));
    }
    for _ in 0..150 {
        keys.push(format!("app:{}::1", random(&mut rng, LOWER, 6)));
    }
    let count = keys.len();
    assert_eq!(templates(keys).len(), count);
}

#[test]
fn serialized_keys_are_a_family_of_their_own() {
    let serialized = [JAVA_STRING, b"\x00\x06shop:1"].concat();
    let families = grouped([serialized, b"shop:1".to_vec()]);
    let found: Vec<_> = families
        .iter()
        .map(|family| (family.template(), family.is_java_serialized()))
        .collect();
    let template = "shop:{id}".to_owned();
    assert_eq!(found, [(template.clone(), false), (template, true)]);
}

#[test]
fn any_key_is_counted_once_and_fits_the_pattern_of_its_family() {
    let mut rng = fastrand::Rng::with_seed(3);
    let pieces: [&[u8]; 16] = [
        b":",
        b"::",
        b"{",
        b"}",
        b"_",
        b"-",
        b".",
        b"/",
        b"1",
        b"42",
        b"shop",
        b"A",
        b"\xff",
        b"\n",
        b"\xe8\x8c\xb6",
        b"0123456789abcdef",
    ];
    for _ in 0..40 {
        let key = |_| {
            let length = rng.usize(1..9) * rng.choice([1, 1, 1, 1, 20]).unwrap();
            let pieces = (0..length).flat_map(|_| rng.choice(pieces).unwrap());
            pieces.copied().collect()
        };
        let families = grouped((0..300).map(key));
        let counted: u64 = families.iter().map(|family| family.members.count).sum();
        assert_eq!(counted, 300);
        for family in families {
            let template = Template::parse(&family.template()).unwrap();
            for key in family.keys() {
                let shown = key.escape_ascii();
                assert!(template.read(key).is_some(), "{template}: {shown}");
            }
        }
    }
}
