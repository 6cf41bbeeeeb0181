//! The types other than string, as the hazards write and read them.

use crate::support::Redis;

/// A type whose keys each hold one element, a price.
pub struct Collection {
    pub flags: &'static str,
    /// In Lua, for the key `k` and the element `e`.
    add: &'static str,
    read: &'static str,
}

pub const HASH: &Collection = &Collection {
    flags: "--as hash --columns price",
    add: "'HSET',k,'price',e",
    read: "'HVALS',k",
};
pub const LIST: &Collection = &Collection {
    flags: "--as list --value price",
    add: "'RPUSH',k,e",
    read: "'LRANGE',k,0,-1",
};
pub const SET: &Collection = &Collection {
    flags: "--as set --value price",
    add: "'SADD',k,e",
    read: "'SMEMBERS',k",
};
pub const ZSET: &Collection = &Collection {
    flags: "--as zset --value price --score price",
    add: "'ZADD',k,1,e",
    read: "'ZRANGE',k,0,-1",
};
pub const GEO: &Collection = &Collection {
    flags: "--as geo --value price --position price,price",
    add: "'GEOADD',k,1,2,e",
    read: "'ZRANGE',k,0,-1",
};

impl Collection {
    fn for_each<T: redis::FromRedisValue>(redis: &Redis, keys: u32, body: &str) -> T {
        let script = format!(
            "local all={{}} for id=1,{keys} do local k='cache:shop:'..id {body} end return all"
        );
        redis::cmd("EVAL")
            .arg(script)
            .arg(0)
            .query(&mut redis.connect())
            .unwrap()
    }

    pub fn fill(&self, redis: &Redis, keys: u32, element: &str) {
        let body = format!(
            "local e='{element}' redis.call('DEL',k) redis.call({})",
            self.add
        );
        Collection::for_each::<()>(redis, keys, &body);
    }

    pub fn elements(&self, redis: &Redis, keys: u32) -> Vec<Option<String>> {
        let body = format!(
            "local e=redis.call({}) all[id]=#e>0 and table.concat(e,' ')",
            self.read
        );
        Collection::for_each(redis, keys, &body)
    }
}
