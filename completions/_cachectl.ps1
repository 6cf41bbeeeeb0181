#compdef cachectl

autoload -U is-at-least

_cachectl() {
    typeset -A opt_args
    typeset -a _arguments_options
    local ret=1

    if is-at-least 5.2; then
        _arguments_options=(-s -S -C)
    else
        _arguments_options=(-s -C)
    fi

    local context curcontext="$curcontext" state line
    _arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'-V[Print version]' \
'--version[Print version]' \
":: :_cachectl_commands" \
"*::: :->cachectl" \
&& ret=0
    case $state in
    (cachectl)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:cachectl-command-$line[1]:"
        case $line[1] in
            (preheat)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'()--from=[The same as FILE]:FILE:_files' \
'--only=[Write only some of the keys]:WHICH:((missing\:"Absent keys"
stale\:"Absent keys, null markers and stale envelopes"))' \
'--min-rows=[Refuse a source with fewer good rows, such as a truncated export]:N:_default' \
'--rate=[At most this many keys a second]:N:_default' \
'--backup=[First save each old value to this new file, for cachectl restore]:FILE:_files' \
'*--allow=[Override these guards]:GUARD:((layout\:"Replace values of another layout or type"
memory\:"Load more than fits in the server'\''s memory"
snapshot\:"Keep refreshing from a file"))' \
'--ttl=[The logical lifetime \[default\: 30m\]]:DURATION:_default' \
'(--ttl)--expire-at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--sql-url=[mysql\://, postgres\:// or sqlite\:PATH; else CACHECTL_SQL_URL]:URL:_default' \
'--query=[The SELECT that gives every row; it is narrowed by the key'\''s fields to load one]:SQL:_default' \
'--query-one=[The SELECT for one key, if --query cannot be narrowed\: '\''select ... where id = {id}'\'']:SQL:_default' \
'--sql-zone=[The zone that the database shows times in \[default\: its own\]]:ZONE:_default' \
'--load-timeout=[The longest wait for one key'\''s load, or for a query'\''s next row \[default\: 30s\]]:DURATION:_default' \
'--max-row-size=[The largest row \[default\: 16MiB\]]:SIZE:_default' \
'--input-format=[The file'\''s format \[default\: told from its content\]]:FORMAT:((csv\:""
tsv\:""
json\:"An array of rows, or an object told apart by its content"
jsonl\:"One JSON object a line"
object\:"One JSON object of key to payload"))' \
'--delimiter=[The CSV delimiter, or tab \[default\: told from the header\]]:CHAR:_default' \
'--encoding=[The file'\''s encoding, such as gbk or windows-1252 \[default\: UTF-8, or by byte-order mark\]]:NAME:_default' \
'--root=[Where the rows are in a JSON document, such as /RECORDS]:POINTER:_default' \
'--ttl-field=[Take each row'\''s lifetime from this field]:FIELD:_default' \
'(--columns)--value=[The payload is this one field, not the whole row]:FIELD:_default' \
'*--columns=[The payload is these fields]:A,B:_default' \
'--rename=[Respell the payload'\''s member names]:CASE:((camel\:"type_id becomes typeId"
snake\:"typeId becomes type_id"))' \
'*--type=[Give a column a type\: string, number, bool or json]:COL=TYPE:_default' \
'--null-text=[A CSV cell with this text is null in text columns too; alone, it means NULL]::TEXT:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--skip-bad[Write the good rows, name the bad ones, and exit 1]' \
'--dry-run[Check the source and show what would be written; needs no Redis]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::file -- CSV or JSON rows, or - for stdin \[default\: each configured cache'\''s source\]:_files' \
&& ret=0
;;
(inspect)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'*--state=[List only keys with these states or findings]:A,B:(fresh stale missing null plain malformed foreign has-ttl no-data locked stuck-lock far-future extra-members)' \
'--limit=[List at most this many keys \[default\: 50 in a table, all in JSON\]]:N:_default' \
'*--fail-on=[Exit 1 if any key has these states or findings, or if none matched]:A,B:(fresh stale missing null plain malformed foreign has-ttl no-data locked stuck-lock far-future extra-members)' \
'--rate=[At most this many keys a second]:N:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'--summary[Only the counts and the histogram]' \
'--data[Also show each key'\''s payload]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(refresh)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--within=[Only keys that are stale or will be within this time]:DURATION:_default' \
'--every=[Keep the keys warm\: start a round this often, until stopped]:DURATION:_default' \
'*--allow=[Override these guards]:GUARD:((layout\:"Replace values of another layout or type"
memory\:"Load more than fits in the server'\''s memory"
snapshot\:"Keep refreshing from a file"))' \
'--rate=[At most this many keys a second]:N:_default' \
'--min-rows=[Refuse a source with fewer good rows, such as a truncated export]:N:_default' \
'--from=[Take rows from this CSV or JSON file, or - for stdin]:FILE:_files' \
'--exec=[Run this with sh for each key; it prints the payload as JSON, or null if the item is gone]:CMD:_default' \
'--sql-url=[mysql\://, postgres\:// or sqlite\:PATH; else CACHECTL_SQL_URL]:URL:_default' \
'--query=[The SELECT that gives every row; it is narrowed by the key'\''s fields to load one]:SQL:_default' \
'--query-one=[The SELECT for one key, if --query cannot be narrowed\: '\''select ... where id = {id}'\'']:SQL:_default' \
'--sql-zone=[The zone that the database shows times in \[default\: its own\]]:ZONE:_default' \
'--load-timeout=[The longest wait for one key'\''s load, or for a query'\''s next row \[default\: 30s\]]:DURATION:_default' \
'--max-row-size=[The largest row \[default\: 16MiB\]]:SIZE:_default' \
'--input-format=[The file'\''s format \[default\: told from its content\]]:FORMAT:((csv\:""
tsv\:""
json\:"An array of rows, or an object told apart by its content"
jsonl\:"One JSON object a line"
object\:"One JSON object of key to payload"))' \
'--delimiter=[The CSV delimiter, or tab \[default\: told from the header\]]:CHAR:_default' \
'--encoding=[The file'\''s encoding, such as gbk or windows-1252 \[default\: UTF-8, or by byte-order mark\]]:NAME:_default' \
'--root=[Where the rows are in a JSON document, such as /RECORDS]:POINTER:_default' \
'--ttl-field=[Take each row'\''s lifetime from this field]:FIELD:_default' \
'(--columns)--value=[The payload is this one field, not the whole row]:FIELD:_default' \
'*--columns=[The payload is these fields]:A,B:_default' \
'--rename=[Respell the payload'\''s member names]:CASE:((camel\:"type_id becomes typeId"
snake\:"typeId becomes type_id"))' \
'*--type=[Give a column a type\: string, number, bool or json]:COL=TYPE:_default' \
'--null-text=[A CSV cell with this text is null in text columns too; alone, it means NULL]::TEXT:_default' \
'--wait=[How long to wait for someone else'\''s lock \[default\: 10s\]]:DURATION:_default' \
'--null-ttl=[How long a null marker lasts \[default\: 2m\]]:DURATION:_default' \
'--null-marker=[The application'\''s "no such item" value \[default\: zero bytes\]]:TEXT:_default' \
'--on-gone=[What to do with a key that the source no longer has \[default\: keep\]]:ACTION:((keep\:"Leave the old value, and exit 1"
delete\:"Delete the key"
null\:"Write a null marker that lasts --null-ttl"))' \
'--concurrency=[Loads at once \[default\: 10\]]:N:_default' \
'--ttl=[The logical lifetime \[default\: 30m\]]:DURATION:_default' \
'(--ttl)--expire-at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'--stale[Only keys that are stale]' \
'-y[Let --on-gone delete or null keys that a pattern matched]' \
'--yes[Let --on-gone delete or null keys that a pattern matched]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(simulate)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'*--strategy=[The strategies to compare, or all]:A,B:_default' \
'--scenario=[A preset that the other flags override]:NAME:(breakdown avalanche penetration cold-start slow-origin origin-outage holder-crash)' \
'(--from-cache)*--trace=[Replay an access log, monitor output or CSV of time,key]:FILE:_files' \
'--trace-key=[Which lines of the trace count, and in its group the key]:REGEX:_default' \
'--hottest=[How many of the trace'\''s hottest keys to name \[default\: 10\]]:N:_default' \
'--hottest-to=[Write those keys to a file, one a line, for --keys-from]:FILE:_files' \
'--key=[Make Redis keys of the trace'\''s ids, as in '\''cache\:shop\:{id}'\'' \[default\: that of --cache\]]:TEMPLATE:_default' \
'(--live --keys --cold --stagger)--from-cache=[Start the model from the expiries of these keys in a real cache, which is only read]:PATTERN:_default' \
'--envelope=[The layout of those keys, if it is not recognised]:TEMPLATE:_default' \
'--zone=[The application'\''s time zone, for those keys]:ZONE:_default' \
'*--vary=[One run for each value, as in ttl=1m,5m; may be repeated]:SETTING=A,B:_default' \
'*--assert=[Exit 1 unless this holds, as in '\''logical.p99_ms<5'\''; may be repeated]:CHECK:_default' \
'--report=[Also write one self-contained HTML page]:FILE:_files' \
'--rate=[Requests a second, arriving at random \[default\: 1000\]]:N:_default' \
'--duration=[How long requests arrive for \[default\: 10s\]]:DURATION:_default' \
'--keys=[How many items there are \[default\: 1\]]:N:_default' \
'--zipf=[How unequal their popularity is; 0 is uniform \[default\: 1\]]:S:_default' \
'--ttl=[An entry'\''s lifetime, as a Redis TTL or a logical one \[default\: 4s\]]:DURATION:_default' \
'--jitter=[Add up to this much to each lifetime\: 10% or 5s \[default\: 0\]]:AMOUNT:_default' \
'--absent-share=[The share of requests for ids that do not exist \[default\: 0\]]:SHARE:_default' \
'--absent-keys=[How many such ids there are \[default\: 100\]]:N:_default' \
'--update-rate=[Rows changed at the origin a second \[default\: 0\]]:N:_default' \
'--seed=[The same seed gives the same arrivals \[default\: 1\]]:N:_default' \
'--scale=[Multiply the traffic \[default\: 1\]]:FACTOR:_default' \
'--spike=[Multiply the traffic from --spike-at, for --spike-for]:FACTOR:_default' \
'--spike-at=[When the spike begins \[default\: 0\]]:DURATION:_default' \
'--spike-for=[How long it lasts \[default\: to the end\]]:DURATION:_default' \
'--origin-latency=[How long one load takes \[default\: 200ms\]]:DURATION:_default' \
'--origin-jitter=[Add up to this much to each load\: 50% or 100ms \[default\: 0\]]:AMOUNT:_default' \
'--origin-pool=[Loads that the origin serves at once; the rest queue \[default\: 100\]]:N:_default' \
'--origin-cores=[Past this many at once, loads slow each other down \[default\: never\]]:N:_default' \
'--instances=[Copies of the application \[default\: 10\]]:N:_default' \
'--app-threads=[Request threads in each instance \[default\: 200\]]:N:_default' \
'--rebuild-pool=[Rebuild threads in each instance \[default\: 10\]]:N:_default' \
'--rebuild-queue=[Rebuilds that may wait in each instance \[default\: unbounded\]]:N:_default' \
'--rebuild-overflow=[When that queue is full\: drop the rebuild and leave its lock, or caller-runs \[default\: drop\]]:POLICY:_default' \
'--lock-ttl=[How long a lock lasts; it is not renewed \[default\: 10s\]]:DURATION:_default' \
'--retry=[How long a reader sleeps when the mutex is taken \[default\: 50ms\]]:DURATION:_default' \
'--request-timeout=[A request that takes longer has failed \[default\: 5s\]]:DURATION:_default' \
'--round-trip=[A round trip to Redis, in the model \[default\: 0.2ms\]]:DURATION:_default' \
'--outage-at=[When the origin starts to fail \[default\: 0\]]:DURATION:_default' \
'--outage-for=[How long it fails for \[default\: 0\]]:DURATION:_default' \
'--crash-at=[The first to rebuild a key after this time dies, leaving any lock behind]:DURATION:_default' \
'--null-ttl=[Remember an id that does not exist for this long; 0 is not at all \[default\: 0\]]:DURATION:_default' \
'--load-limit=[rate-limit\: loads a second, with a burst of as many \[default\: 10\]]:N:_default' \
'--refresh-every=[scheduled\: the timer'\''s period \[default\: 80% of --ttl\]]:DURATION:_default' \
'--timer-late=[scheduled\: how late each run of the timer is \[default\: 0\]]:DURATION:_default' \
'--beta=[xfetch\: above 1 refreshes earlier \[default\: 1\]]:B:_default' \
'--hot-keys=[hybrid\: how many keys use logical expiry \[default\: 1% of --keys\]]:N:_default' \
'--follow-lag=[follow\: how long after a change sync hears of it \[default\: 50ms\]]:DURATION:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--list[Explain the strategies and the scenarios]' \
'--live[Use a real Redis, real locks and the wall clock, under a key prefix that is removed after]' \
'--stagger[Keys start at random ages, as in a cache that has run for long]' \
'--cold[Keys start absent]' \
'--write-through[Each change at the origin is also written to the cache]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
&& ret=0
;;
(verify)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'()--from=[The same as FILE]:FILE:_files' \
'--fresh-for=[Each key must stay fresh, and in Redis, for this long]:DURATION:_default' \
'(--fresh-for)--fresh-until=[Each key must stay fresh, and in Redis, until this moment]:MOMENT:_default' \
'*--ignore-field=[Leave these members out of the comparison, by name or by dotted path]:A,B:_default' \
'--min-rows=[Refuse a source with fewer good rows, such as a truncated export]:N:_default' \
'--rate=[At most this many keys a second]:N:_default' \
'--sql-url=[mysql\://, postgres\:// or sqlite\:PATH; else CACHECTL_SQL_URL]:URL:_default' \
'--query=[The SELECT that gives every row; it is narrowed by the key'\''s fields to load one]:SQL:_default' \
'--query-one=[The SELECT for one key, if --query cannot be narrowed\: '\''select ... where id = {id}'\'']:SQL:_default' \
'--sql-zone=[The zone that the database shows times in \[default\: its own\]]:ZONE:_default' \
'--load-timeout=[The longest wait for one key'\''s load, or for a query'\''s next row \[default\: 30s\]]:DURATION:_default' \
'--max-row-size=[The largest row \[default\: 16MiB\]]:SIZE:_default' \
'--input-format=[The file'\''s format \[default\: told from its content\]]:FORMAT:((csv\:""
tsv\:""
json\:"An array of rows, or an object told apart by its content"
jsonl\:"One JSON object a line"
object\:"One JSON object of key to payload"))' \
'--delimiter=[The CSV delimiter, or tab \[default\: told from the header\]]:CHAR:_default' \
'--encoding=[The file'\''s encoding, such as gbk or windows-1252 \[default\: UTF-8, or by byte-order mark\]]:NAME:_default' \
'--root=[Where the rows are in a JSON document, such as /RECORDS]:POINTER:_default' \
'--ttl-field=[Take each row'\''s lifetime from this field]:FIELD:_default' \
'(--columns)--value=[The payload is this one field, not the whole row]:FIELD:_default' \
'*--columns=[The payload is these fields]:A,B:_default' \
'--rename=[Respell the payload'\''s member names]:CASE:((camel\:"type_id becomes typeId"
snake\:"typeId becomes type_id"))' \
'*--type=[Give a column a type\: string, number, bool or json]:COL=TYPE:_default' \
'--null-text=[A CSV cell with this text is null in text columns too; alone, it means NULL]::TEXT:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--compare-data[Each payload must equal its row]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::file -- CSV or JSON rows, or - for stdin \[default\: each configured cache'\''s source\]:_files' \
&& ret=0
;;
(get)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--from=[Take rows from this CSV or JSON file, or - for stdin]:FILE:_files' \
'--exec=[Run this with sh for each key; it prints the payload as JSON, or null if the item is gone]:CMD:_default' \
'--sql-url=[mysql\://, postgres\:// or sqlite\:PATH; else CACHECTL_SQL_URL]:URL:_default' \
'--query=[The SELECT that gives every row; it is narrowed by the key'\''s fields to load one]:SQL:_default' \
'--query-one=[The SELECT for one key, if --query cannot be narrowed\: '\''select ... where id = {id}'\'']:SQL:_default' \
'--sql-zone=[The zone that the database shows times in \[default\: its own\]]:ZONE:_default' \
'--load-timeout=[The longest wait for one key'\''s load, or for a query'\''s next row \[default\: 30s\]]:DURATION:_default' \
'--max-row-size=[The largest row \[default\: 16MiB\]]:SIZE:_default' \
'--input-format=[The file'\''s format \[default\: told from its content\]]:FORMAT:((csv\:""
tsv\:""
json\:"An array of rows, or an object told apart by its content"
jsonl\:"One JSON object a line"
object\:"One JSON object of key to payload"))' \
'--delimiter=[The CSV delimiter, or tab \[default\: told from the header\]]:CHAR:_default' \
'--encoding=[The file'\''s encoding, such as gbk or windows-1252 \[default\: UTF-8, or by byte-order mark\]]:NAME:_default' \
'--root=[Where the rows are in a JSON document, such as /RECORDS]:POINTER:_default' \
'--ttl-field=[Take each row'\''s lifetime from this field]:FIELD:_default' \
'(--columns)--value=[The payload is this one field, not the whole row]:FIELD:_default' \
'*--columns=[The payload is these fields]:A,B:_default' \
'--rename=[Respell the payload'\''s member names]:CASE:((camel\:"type_id becomes typeId"
snake\:"typeId becomes type_id"))' \
'*--type=[Give a column a type\: string, number, bool or json]:COL=TYPE:_default' \
'--null-text=[A CSV cell with this text is null in text columns too; alone, it means NULL]::TEXT:_default' \
'--wait=[How long to wait for someone else'\''s lock \[default\: 10s\]]:DURATION:_default' \
'--null-ttl=[How long a null marker lasts \[default\: 2m\]]:DURATION:_default' \
'--null-marker=[The application'\''s "no such item" value \[default\: zero bytes\]]:TEXT:_default' \
'--ttl=[The logical lifetime \[default\: 30m\]]:DURATION:_default' \
'(--ttl)--expire-at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--load[Use the configured source]' \
'--background[Refresh a stale value in a detached process, and exit at once]' \
'--literal[The key is not a pattern, although it holds *, ? or \[]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':target -- The key to read:_default' \
&& ret=0
;;
(put)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--max-row-size=[The largest payload on stdin]:SIZE:_default' \
'*--allow=[Override these guards]:GUARD:((layout\:"Replace values of another layout or type"
memory\:"Load more than fits in the server'\''s memory"
snapshot\:"Keep refreshing from a file"))' \
'--ttl=[The logical lifetime \[default\: 30m\]]:DURATION:_default' \
'(--ttl)--expire-at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[The key is not a pattern, although it holds *, ? or \[]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':target -- The key to write:_default' \
':payload -- The payload, or - for stdin:_default' \
&& ret=0
;;
(delete)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--rate=[At most this many keys a second]:N:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- The keys; patterns are refused:_default' \
&& ret=0
;;
(expire)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--backup=[First save each old value to this new file, for cachectl restore]:FILE:_files' \
'--rate=[At most this many keys a second]:N:_default' \
'--in=[Go stale this long from now, instead of at once]:DURATION:_default' \
'--at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'-y[Act on a pattern, instead of only reporting what would be done]' \
'--yes[Act on a pattern, instead of only reporting what would be done]' \
'(-y --yes)--dry-run[Only report, even for named keys]' \
'--extend-only[Never bring an expiry forward]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(promote)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--backup=[First save each old value to this new file, for cachectl restore]:FILE:_files' \
'--rate=[At most this many keys a second]:N:_default' \
'--hottest=[Only the N most read, by the server'\''s LFU counters]:N:_default' \
'*--allow=[Override these guards]:GUARD:((layout\:"Replace values of another layout or type"
memory\:"Load more than fits in the server'\''s memory"
snapshot\:"Keep refreshing from a file"))' \
'--ttl=[The logical lifetime \[default\: 30m\]]:DURATION:_default' \
'(--ttl)--expire-at=[Go stale at this moment, such as '\''2030-01-02 10\:00'\'']:MOMENT:_default' \
'--jitter=[Add up to this much to each key'\''s lifetime\: 10% or 5m]:AMOUNT:_default' \
'--hard-ttl=[Also set a Redis TTL, which must outlast the logical lifetime]:DURATION:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'-y[Act on a pattern, instead of only reporting what would be done]' \
'--yes[Act on a pattern, instead of only reporting what would be done]' \
'(-y --yes)--dry-run[Only report, even for named keys]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(sweep)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--backup=[First save each old value to this new file, for cachectl restore]:FILE:_files' \
'--rate=[At most this many keys a second]:N:_default' \
'--stale-for=[How long an envelope must have been stale \[default\: 24h\]]:DURATION:_default' \
'--min-rows=[Refuse a source with fewer good rows, such as a truncated export]:N:_default' \
'--from=[Take rows from this CSV or JSON file, or - for stdin]:FILE:_files' \
'--exec=[Run this with sh for each key; it prints the payload as JSON, or null if the item is gone]:CMD:_default' \
'--sql-url=[mysql\://, postgres\:// or sqlite\:PATH; else CACHECTL_SQL_URL]:URL:_default' \
'--query=[The SELECT that gives every row; it is narrowed by the key'\''s fields to load one]:SQL:_default' \
'--query-one=[The SELECT for one key, if --query cannot be narrowed\: '\''select ... where id = {id}'\'']:SQL:_default' \
'--sql-zone=[The zone that the database shows times in \[default\: its own\]]:ZONE:_default' \
'--load-timeout=[The longest wait for one key'\''s load, or for a query'\''s next row \[default\: 30s\]]:DURATION:_default' \
'--max-row-size=[The largest row \[default\: 16MiB\]]:SIZE:_default' \
'--input-format=[The file'\''s format \[default\: told from its content\]]:FORMAT:((csv\:""
tsv\:""
json\:"An array of rows, or an object told apart by its content"
jsonl\:"One JSON object a line"
object\:"One JSON object of key to payload"))' \
'--delimiter=[The CSV delimiter, or tab \[default\: told from the header\]]:CHAR:_default' \
'--encoding=[The file'\''s encoding, such as gbk or windows-1252 \[default\: UTF-8, or by byte-order mark\]]:NAME:_default' \
'--root=[Where the rows are in a JSON document, such as /RECORDS]:POINTER:_default' \
'--ttl-field=[Take each row'\''s lifetime from this field]:FIELD:_default' \
'(--columns)--value=[The payload is this one field, not the whole row]:FIELD:_default' \
'*--columns=[The payload is these fields]:A,B:_default' \
'--rename=[Respell the payload'\''s member names]:CASE:((camel\:"type_id becomes typeId"
snake\:"typeId becomes type_id"))' \
'*--type=[Give a column a type\: string, number, bool or json]:COL=TYPE:_default' \
'--null-text=[A CSV cell with this text is null in text columns too; alone, it means NULL]::TEXT:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'-y[Act on a pattern, instead of only reporting what would be done]' \
'--yes[Act on a pattern, instead of only reporting what would be done]' \
'(-y --yes)--dry-run[Only report, even for named keys]' \
'--load[Spare what the configured query or command still has]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(unlock)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--keys-from=[Also take keys from this file, one a line, or - for stdin]:FILE:_files' \
'--rate=[At most this many keys a second]:N:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--literal[No selector is a pattern, and spaces in --keys-from count]' \
'-y[Act on a pattern; for a named key, remove its lock even if that has a TTL]' \
'--yes[Act on a pattern; for a named key, remove its lock even if that has a TTL]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'*::selectors -- Keys, or patterns when they hold *, ? or \[:_default' \
&& ret=0
;;
(restore)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--rate=[At most this many keys a second]:N:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':backup -- The file that --backup wrote:_files' \
&& ret=0
;;
(doctor)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--key=[The key template, such as '\''cache\:shop\:{id}'\''; {{ and }} are literal braces]:TEMPLATE:_default' \
'--lock=[The lock'\''s name, over {key} and the key'\''s fields \[default\: lock\:shop\:1 for cache\:shop\:1\]]:TEMPLATE:_default' \
'--lock-kind=[How the application keeps its locks \[default\: string\]]:KIND:((string\:"SET NX with a token"
redisson\:"The hash that Redisson'\''s RLock uses"))' \
'--lock-ttl=[The lock'\''s lease, which is renewed during a load \[default\: 10s\]]:DURATION:_default' \
'--envelope=[The envelope'\''s layout \[default\: {"data"\:<data>,"expireTime"\:<millis>}\]]:TEMPLATE:_default' \
'(--envelope --double-encoded)--like=[Take the layout from this live key]:KEY:_default' \
'--zone=[The application'\''s time zone\: Asia/Shanghai, +08\:00 or local]:ZONE:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'--double-encoded[The whole envelope is inside a JSON string]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
&& ret=0
;;
(completions)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':shell -- The shell to write it for:(bash elvish fish powershell zsh)' \
&& ret=0
;;
(man)
_arguments "${_arguments_options[@]}" : \
'--url=[HOST\:PORT, redis\://, rediss\://, unix\:// or redis+sentinel\://H1\:P1,H2\:P2/NAME]:URL:_default' \
'--password-file=[A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH]:FILE:_files' \
'--user=[The ACL user, if the URL does not name one]:USER:_default' \
'--tls-ca=[A private certificate authority, in PEM]:FILE:_files' \
'--tls-cert=[A client certificate, in PEM]:FILE:_files' \
'--tls-key=[The client certificate'\''s key, in PEM]:FILE:_files' \
'--timeout=[For connecting and for each reply \[default\: 5s\]]:DURATION:_default' \
'--retry-for=[How long to retry after a fault in mid-run \[default\: twice --timeout\]]:DURATION:_default' \
'--wait-replicas=[Succeed only once N replicas have the writes]:N:_default' \
'--format=[How results are printed \[default\: table\]]:FORMAT:((table\:"For people"
json\:"One document"
jsonl\:"One record a line"))' \
'--config=[The config file \[default\: CACHECTL_CONFIG, or cachectl.toml if it exists\]]:FILE:_files' \
'--cache=[Work on this configured cache only]:NAME:_default' \
'--tls-insecure[Do not verify the server'\''s certificate]' \
'(--format)--json[The same as --format json]' \
'-q[No progress or notes; results, warnings and errors remain]' \
'--quiet[No progress or notes; results, warnings and errors remain]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':folder -- Where to write them; it is created if need be:_files' \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
":: :_cachectl__subcmd__help_commands" \
"*::: :->help" \
&& ret=0

    case $state in
    (help)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:cachectl-help-command-$line[1]:"
        case $line[1] in
            (preheat)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(inspect)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(refresh)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(simulate)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(verify)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(get)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(put)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(delete)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(expire)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(promote)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(sweep)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(unlock)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(restore)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(doctor)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(completions)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(man)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
        esac
    ;;
esac
;;
        esac
    ;;
esac
}

(( $+functions[_cachectl_commands] )) ||
_cachectl_commands() {
    local commands; commands=(
'preheat:The flags that any command on a cache has' \
'inspect:The flags that any command on a cache has' \
'refresh:The flags that any command on a cache has' \
'simulate:Compare a mutex, logical expiry and other strategies under your load' \
'verify:The flags that any command on a cache has' \
'get:The flags that any command on a cache has' \
'put:The flags that any command on a cache has' \
'delete:Delete named keys now' \
'expire:The flags that any command on a cache has' \
'promote:The flags that any command on a cache has' \
'sweep:The flags that any command on a cache has' \
'unlock:The flags that any command on a cache has' \
'restore:Undo a run from the file that its --backup wrote' \
'doctor:The flags that any command on a cache has' \
'completions:Print a shell'\''s completion script' \
'man:Write the manual pages into a folder' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'cachectl commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__completions_commands] )) ||
_cachectl__subcmd__completions_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl completions commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__delete_commands] )) ||
_cachectl__subcmd__delete_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl delete commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__doctor_commands] )) ||
_cachectl__subcmd__doctor_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl doctor commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__expire_commands] )) ||
_cachectl__subcmd__expire_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl expire commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__get_commands] )) ||
_cachectl__subcmd__get_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl get commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help_commands] )) ||
_cachectl__subcmd__help_commands() {
    local commands; commands=(
'preheat:Write every row of a file or a query as an envelope' \
'inspect:Show one key in full, or the state of many and when they go stale' \
'refresh:Reload keys from their source, under the application'\''s lock' \
'simulate:Compare a mutex, logical expiry and other strategies under your load' \
'verify:Check that every row of a source has its envelope' \
'get:Print a key'\''s payload, loading it if a source is given' \
'put:Write new data for a key after a database update' \
'delete:Delete named keys now' \
'expire:Mark envelopes stale, or move and spread their expiries' \
'promote:Wrap plain JSON entries in envelopes' \
'sweep:Delete envelopes that nobody has refreshed for a long time' \
'unlock:Remove a key'\''s stuck lock' \
'restore:Undo a run from the file that its --backup wrote' \
'doctor:Check that the server suits logical expiry, and say what to fix' \
'completions:Print a shell'\''s completion script' \
'man:Write the manual pages into a folder' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'cachectl help commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__completions_commands] )) ||
_cachectl__subcmd__help__subcmd__completions_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help completions commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__delete_commands] )) ||
_cachectl__subcmd__help__subcmd__delete_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help delete commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__doctor_commands] )) ||
_cachectl__subcmd__help__subcmd__doctor_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help doctor commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__expire_commands] )) ||
_cachectl__subcmd__help__subcmd__expire_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help expire commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__get_commands] )) ||
_cachectl__subcmd__help__subcmd__get_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help get commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__help_commands] )) ||
_cachectl__subcmd__help__subcmd__help_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help help commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__inspect_commands] )) ||
_cachectl__subcmd__help__subcmd__inspect_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help inspect commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__man_commands] )) ||
_cachectl__subcmd__help__subcmd__man_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help man commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__preheat_commands] )) ||
_cachectl__subcmd__help__subcmd__preheat_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help preheat commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__promote_commands] )) ||
_cachectl__subcmd__help__subcmd__promote_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help promote commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__put_commands] )) ||
_cachectl__subcmd__help__subcmd__put_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help put commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__refresh_commands] )) ||
_cachectl__subcmd__help__subcmd__refresh_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help refresh commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__restore_commands] )) ||
_cachectl__subcmd__help__subcmd__restore_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help restore commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__simulate_commands] )) ||
_cachectl__subcmd__help__subcmd__simulate_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help simulate commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__sweep_commands] )) ||
_cachectl__subcmd__help__subcmd__sweep_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help sweep commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__unlock_commands] )) ||
_cachectl__subcmd__help__subcmd__unlock_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help unlock commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__help__subcmd__verify_commands] )) ||
_cachectl__subcmd__help__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl help verify commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__inspect_commands] )) ||
_cachectl__subcmd__inspect_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl inspect commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__man_commands] )) ||
_cachectl__subcmd__man_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl man commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__preheat_commands] )) ||
_cachectl__subcmd__preheat_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl preheat commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__promote_commands] )) ||
_cachectl__subcmd__promote_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl promote commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__put_commands] )) ||
_cachectl__subcmd__put_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl put commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__refresh_commands] )) ||
_cachectl__subcmd__refresh_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl refresh commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__restore_commands] )) ||
_cachectl__subcmd__restore_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl restore commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__simulate_commands] )) ||
_cachectl__subcmd__simulate_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl simulate commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__sweep_commands] )) ||
_cachectl__subcmd__sweep_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl sweep commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__unlock_commands] )) ||
_cachectl__subcmd__unlock_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl unlock commands' commands "$@"
}
(( $+functions[_cachectl__subcmd__verify_commands] )) ||
_cachectl__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'cachectl verify commands' commands "$@"
}

if [ "$funcstack[1]" = "_cachectl" ]; then
    _cachectl "$@"
else
    compdef _cachectl cachectl
fi
