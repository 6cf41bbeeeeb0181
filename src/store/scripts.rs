//! All the Lua. No script parses JSON, since Lua would round long numbers. They are sent whole with
//! EVAL, which unlike EVALSHA cannot fail after a restart.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::batch::{BATCH_BYTES, Batch, Destination};

/// Keys in one script, which then holds the server for about half a millisecond.
const KEYS_A_SCRIPT: usize = 100;

/// What to do with one key, answered with 1 or 0. In the body `KEYS[i]` is the key, and `ARGV[a+1]`
/// to `ARGV[a+N]` are its arguments.
pub(super) struct Script<const N: usize> {
    /// Names its key literally as `KEYS[1]`, so that it runs on a cluster and behind any proxy.
    for_one_key: String,
    /// Answered with the places, from 1, of the keys that have a 0. Those are usually none.
    for_many_keys: String,
    /// No more keys join a script whose arguments have this many bytes.
    most_bytes: usize,
}

pub(super) struct Call<'a, const N: usize> {
    pub key: &'a [u8],
    pub arguments: [Cow<'a, [u8]>; N],
}

impl<const N: usize> Script<N> {
    fn new(body: &str) -> Script<N> {
        Script {
            for_one_key: format!("local a=0 {}", body.replace("KEYS[i]", "KEYS[1]")),
            for_many_keys: format!(
                "local KEYS,ARGV,redis=KEYS,ARGV,redis local function one(i,a) {body} end \
                 local missed={{}} \
                 for i=1,#KEYS do if one(i,(i-1)*{N})~=1 then missed[#missed+1]=i end end \
                 return missed"
            ),
            most_bytes: BATCH_BYTES,
        }
    }
}

/// Wakes Redisson's waiters. From 3.22 on, they listen on a sharded channel in a cluster.
const ANNOUNCE: &str = "redis.pcall('PUBLISH',channel,0) redis.pcall('SPUBLISH',channel,0)";

/// Arguments: expected kind, expected bytes or digest, action, its operand, TTL. Finding the result
/// already in place counts as success, because a write that timed out may still land.
pub(super) static SWAP: LazyLock<Script<5>> = LazyLock::new(|| {
    Script::new(&format!(
        "local now=redis.pcall('GET',KEYS[i])
local kind=now and 'bytes' or 'absent'
if type(now)=='table' then
 if not now.err:find('WRONGTYPE') then redis.call('GET',KEYS[i]) end
 local dump=redis.pcall('DUMP',KEYS[i])
 kind,now='other',type(dump)=='string' and redis.sha1hex(dump) or ''
end
local action,ttl=ARGV[a+3],ARGV[a+5]
if kind~=ARGV[a+1] or now and now~=ARGV[a+2] then
 return (action=='set' and now==ARGV[a+4] or (action=='del' or action=='unlock') and not now) and 1 or 0
end
if action=='del' then redis.call('DEL',KEYS[i])
elseif action=='unlock' then
 if (redis.call('PTTL',KEYS[i])>=0)~=(ttl=='keep') then return 0 end
 redis.call('DEL',KEYS[i])
 if kind=='other' then local channel=ARGV[a+4] {ANNOUNCE} end
elseif action=='revive' then redis.call('RESTORE',KEYS[i],ttl,ARGV[a+4],'REPLACE')
elseif ttl=='keep' then redis.call('SET',KEYS[i],ARGV[a+4],'KEEPTTL')
elseif ttl=='0' then redis.call('SET',KEYS[i],ARGV[a+4])
else redis.call('SET',KEYS[i],ARGV[a+4],'PX',ttl) end
return 1"
    ))
});

/// The same for a collection. Arguments: the expected type; then, in MessagePack, the arguments that
/// would add the expected items, and the commands to run. A key that is to be deleted may be gone.
/// A command that the user may not run is run first, so that its error leaves the key as it is.
pub(super) static SWAP_COLLECTION: LazyLock<Script<3>> = LazyLock::new(|| {
    let script = Script::new(
        "local kind=redis.call('TYPE',KEYS[i]).ok
local change=cmsgpack.unpack(ARGV[a+3])
if kind~=ARGV[a+1] then return kind=='none' and #change==1 and change[1][1]=='UNLINK' and 1 or 0 end
if kind~='none' then
 local old=cmsgpack.unpack(ARGV[a+2])
 local step=(kind=='hash' or kind=='zset') and 2 or 1
 if redis.call(({hash='HLEN',list='LLEN',set='SCARD',zset='ZCARD'})[kind],KEYS[i])*step~=#old then return 0 end
 local held={}
 if kind=='list' then held=redis.call('LRANGE',KEYS[i],0,-1)
 elseif kind=='set' then for _,member in ipairs(redis.call('SMEMBERS',KEYS[i])) do held[member]=true end
 else
  local now=kind=='hash' and redis.call('HGETALL',KEYS[i]) or redis.call('ZRANGE',KEYS[i],0,-1,'WITHSCORES')
  for n=1,#now,2 do held[now[n]]=now[n+1] end
 end
 for n=1,#old,step do
  if kind=='list' and held[n]~=old[n] or kind=='set' and not held[old[n]]
   or kind=='hash' and held[old[n]]~=old[n+1]
   or kind=='zset' and tonumber(held[old[n+1]] or '')~=tonumber(old[n]) then return 0 end
 end
end
if #change>1 and redis.acl_check_cmd then
 for _,command in ipairs(change) do
  if not redis.acl_check_cmd(command[1],KEYS[i],unpack(command,2)) then return redis.call(command[1],KEYS[i],unpack(command,2)) end
 end
end
for _,command in ipairs(change) do redis.call(command[1],KEYS[i],unpack(command,2)) end
return 1",
    );
    // Small items cost far more time for their bytes than a string does.
    Script {
        most_bytes: 16 * 1024,
        ..script
    }
});

// The locks' arguments: token, lease, and Redisson's channel, which is empty for a string lock.
pub(super) static TAKE: LazyLock<Script<3>> = LazyLock::new(|| {
    Script::new(
        "if ARGV[a+3]=='' then
 if redis.call('SET',KEYS[i],ARGV[a+1],'NX','PX',ARGV[a+2]) then return 1 end
 return redis.pcall('GET',KEYS[i])==ARGV[a+1] and 1 or 0
end
if redis.call('EXISTS',KEYS[i])==1 then return redis.pcall('HEXISTS',KEYS[i],ARGV[a+1])==1 and 1 or 0 end
redis.call('HSET',KEYS[i],ARGV[a+1],1)
return redis.call('PEXPIRE',KEYS[i],ARGV[a+2])",
    )
});

const UNLESS_OURS: &str = "local channel=ARGV[a+3]
if channel=='' and redis.pcall('GET',KEYS[i])~=ARGV[a+1] then return 0 end
if channel~='' and redis.pcall('HEXISTS',KEYS[i],ARGV[a+1])~=1 then return 0 end";

pub(super) static RENEW: LazyLock<Script<3>> = LazyLock::new(|| {
    Script::new(&format!(
        "{UNLESS_OURS} return redis.call('PEXPIRE',KEYS[i],ARGV[a+2])"
    ))
});

pub(super) static RELEASE: LazyLock<Script<3>> = LazyLock::new(|| {
    Script::new(&format!(
        "{UNLESS_OURS} redis.call('DEL',KEYS[i]) if channel~='' then {ANNOUNCE} end return 1"
    ))
});

/// [`RELEASE`] of string locks, whose one argument is the token. It takes two calls for all its keys
/// in place of two for each.
pub(super) static RELEASE_STRINGS: LazyLock<Script<1>> = LazyLock::new(|| Script {
    for_many_keys: "local held,ours,missed=redis.call('MGET',unpack(KEYS)),{},{}
for i=1,#KEYS do
 if held[i]==ARGV[i] then ours[#ours+1]=KEYS[i] else missed[#missed+1]=i end
end
if #ours>0 then redis.call('DEL',unpack(ours)) end
return missed"
        .to_owned(),
    ..Script::new("return redis.pcall('GET',KEYS[i])==ARGV[a+1] and redis.call('DEL',KEYS[i]) or 0")
});

/// What [`SWAP`] compares a value of another type by.
pub(super) const DIGEST: &str = "local dump=redis.pcall('DUMP',KEYS[1])
return type(dump)=='string' and redis.sha1hex(dump) or ''";

/// A proxy hangs up on TIME but passes a script on.
pub(super) const TIME: &str = "redis.call('EXISTS',KEYS[1]) return redis.call('TIME')";

/// Which server holds the key.
pub(super) const RUN_ID: &str =
    "redis.call('EXISTS',KEYS[1]) return string.match(redis.call('INFO','server'),'run_id:(%w+)')";

impl<const N: usize> Call<'_, N> {
    fn bytes(&self) -> usize {
        self.arguments.iter().map(|argument| argument.len()).sum()
    }
}

impl Batch {
    pub(super) fn eval(&mut self, script: &str, key: &[u8]) {
        self.push(
            Destination::Key(key),
            &[b"EVAL", script.as_bytes(), b"1", key],
        );
    }

    pub(super) fn call<const N: usize>(&mut self, script: &Script<N>, call: &Call<N>) {
        let head = [b"EVAL", script.for_one_key.as_bytes(), b"1", call.key];
        let arguments = call.arguments.iter().map(|argument| &**argument);
        self.push_many(
            Destination::Key(call.key),
            4 + N,
            head.into_iter().chain(arguments),
        );
    }

    /// Puts the first of the calls into one script, and says how many. Their keys must be on one
    /// server.
    pub(super) fn call_together<const N: usize>(
        &mut self,
        script: &Script<N>,
        calls: &[Call<N>],
    ) -> usize {
        let mut taken = 0;
        let mut bytes = 0;
        while taken < calls.len().min(KEYS_A_SCRIPT) && bytes < script.most_bytes {
            bytes += calls[taken].bytes();
            taken += 1;
        }
        let calls = &calls[..taken];
        let count = taken.to_string();
        let head = [b"EVAL", script.for_many_keys.as_bytes(), count.as_bytes()];
        let keys = calls.iter().map(|call| call.key);
        let arguments = calls.iter().flat_map(|call| &call.arguments);
        let words = head
            .into_iter()
            .chain(keys)
            .chain(arguments.map(|argument| &**argument));
        self.push_many(Destination::Slot(0), 3 + taken * (1 + N), words);
        taken
    }
}
