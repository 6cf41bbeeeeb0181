# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_cachectl_global_optspecs
    string join \n url= password-file= user= tls-ca= tls-cert= tls-key= tls-insecure timeout= retry-for= wait-replicas= format= json q/quiet config= cache= h/help V/version
end

function __fish_cachectl_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_cachectl_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_cachectl_using_subcommand
    set -l cmd (__fish_cachectl_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c cachectl -n "__fish_cachectl_needs_command" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_needs_command" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_needs_command" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_needs_command" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_needs_command" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_needs_command" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_needs_command" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_needs_command" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_needs_command" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_needs_command" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_needs_command" -s V -l version -d 'Print version'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "preheat" -d 'Fill a cache with every row of a file or a query'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "inspect" -d 'Show one key in full, or the state of many and when they go stale'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "refresh" -d 'Reload keys from their source, under the application\'s lock'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "simulate" -d 'Compare a mutex, logical expiry and others under your load'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "init" -d 'Find a Redis\'s caches and their tables, and write cachectl.toml'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "doctor" -d 'Check the server, the keys and the sources, and say what to fix'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "verify" -d 'Check that every row of a source is in the cache'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "man" -d 'Write the manual pages into a folder'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "sync" -d 'Make a cache equal to its database, once or all the time'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "get" -d 'Print a key\'s data; with --load, also reload it if it is due'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "put" -d 'Write new data for a key after a database update'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "expire" -d 'Mark values stale, or move and spread their expiries'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "delete" -d 'Delete named keys now'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "promote" -d 'Convert plain JSON values to logical expiry'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "sweep" -d 'Delete values that have been stale for a long time'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "unlock" -d 'Remove a key\'s stuck lock'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "restore" -d 'Undo a run from the file that its --backup wrote'
complete -c cachectl -n "__fish_cachectl_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l only -d 'Write only some of the keys' -r -f -a "missing\t'Absent keys'
stale\t'Absent keys, null markers and stale envelopes'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l min-rows -d 'Refuse a source with fewer good rows, such as a truncated export' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l null-marker -d 'The application\'s "no such item" value [default: zero bytes]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l skip-bad -d 'Write the good rows, name the bad ones, and exit 1'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l keep-newer -d 'Leave alone each key that is written or deleted while the source is read; --rate implies it'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand preheat" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l sample -d 'Scan about this many keys to find families, such as cache:shop:{id} [default: 500000]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l hottest -d 'List the N most read keys of any kind, by the server\'s LFU counters' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l state -d 'List only keys with these states or findings' -r -f -a "fresh\t''
stale\t''
missing\t''
null\t''
plain\t''
malformed\t''
foreign\t''
has-ttl\t''
no-data\t''
locked\t''
stuck-lock\t''
far-future\t''
extra-members\t''"
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l limit -d 'List at most this many keys [default: 12 on a terminal, 50 in a pipe, all in JSON]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l fail-on -d 'Exit 1 if any key has these states or findings, or if none matched' -r -f -a "fresh\t''
stale\t''
missing\t''
null\t''
plain\t''
malformed\t''
foreign\t''
has-ttl\t''
no-data\t''
locked\t''
stuck-lock\t''
far-future\t''
extra-members\t''"
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l families -d 'Group keys with similar names, such as cache:shop:{id}'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l summary -d 'Only the counts and the histogram'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l data -d 'Also show each key\'s payload'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand inspect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l within -d 'Only keys that are stale or will be within this time' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l every -d 'Keep the keys warm: start a round this often, until stopped' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l listen -d 'Serve /metrics, /healthz and /readyz at this address' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l min-rows -d 'Refuse a source with fewer good rows, such as a truncated export' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l wait -d 'How long to wait for someone else\'s lock [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l exec -d 'Run this with sh for each key; it prints the payload as JSON, or null if the item is gone' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l on-gone -d 'What to do with a key whose row was deleted [default: keep]' -r -f -a "keep\t'Leave the old value, and exit 1'
delete\t'Delete the key'
null\t'Write a null marker that lasts --null-ttl'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l concurrency -d 'How many loads may run at once [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l null-ttl -d 'How long a "no such item" marker lasts [default: 2m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l null-marker -d 'The application\'s "no such item" value [default: zero bytes]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l stale -d 'Only keys that are stale'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -s y -l yes -d 'Confirm --on-gone delete or --on-gone null for a pattern'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand refresh" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l strategy -d 'The strategies to compare, or all' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l scenario -d 'A preset that the other flags override' -r -f -a "breakdown\t''
avalanche\t''
penetration\t''
cold-start\t''
slow-origin\t''
origin-outage\t''
holder-crash\t''"
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l trace -d 'Replay an access log (text, JSON lines or W3C), monitor output or CSV of time,key' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l trace-key -d 'Which lines of the trace count, and in its group the key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l hottest -d 'How many of the trace\'s hottest keys to name [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l hottest-to -d 'Write those keys to a file, one a line, for --keys-from' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l key -d 'Make Redis keys of the trace\'s ids, as in \'cache:shop:{id}\' [default: that of --cache]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l from-cache -d 'Start the model from the expiries of these keys in a real cache, which is only read' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l envelope -d 'The layout of those keys, if it is not recognised' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l zone -d 'The application\'s time zone, for those keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l vary -d 'One run for each value, as in ttl=1m,5m; may be repeated' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l find-max -d 'Find the most traffic at which the assertions hold, to within 5%' -r -f -a "rate\t''
scale\t''
spike\t''"
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l assert -d 'Exit 1 unless this holds for some strategy (\'p99_ms<5\') or for one (\'logical.p99_ms<5\'); may be repeated' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l report -d 'Also write one self-contained HTML page' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l rate -d 'Requests a second, arriving at random [default: 1000]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l duration -d 'How long requests arrive for [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l warm-up -d 'Run this long first, from keys of all ages, and count none of it [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l keys -d 'How many items there are [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l zipf -d 'How unequal their popularity is; 0 is uniform [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l ttl -d 'An entry\'s lifetime, as a Redis TTL or a logical one [default: 4s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l jitter -d 'Add up to this much to each lifetime: 10% or 5s [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l absent-share -d 'The share of requests for ids that do not exist [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l absent-keys -d 'How many such ids there are [default: 100]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l update-rate -d 'Rows changed at the origin a second [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l seed -d 'The same seed gives the same arrivals [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l seeds -d 'Run --seed and the next ones, and give medians and ranges [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l scale -d 'Multiply the traffic [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l spike -d 'Multiply the traffic from --spike-at, for --spike-for [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l spike-at -d 'When the spike begins [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l spike-for -d 'How long it lasts [default: to the end]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l origin-latency -d 'How long one load takes [default: 200ms]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l origin-jitter -d 'Add up to this much to each load: 50% or 100ms [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l origin-pool -d 'Loads that the origin serves at once; the rest queue [default: 100]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l origin-cores -d 'Past this many at once, loads slow each other down [default: never]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l instances -d 'Copies of the application [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l app-threads -d 'Request threads in each instance [default: 200]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l rebuild-pool -d 'Rebuild threads in each instance [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l rebuild-queue -d 'Rebuilds that may wait in each instance [default: unbounded]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l rebuild-overflow -d 'When that queue is full: drop the rebuild and leave its lock, or caller-runs [default: drop]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l lock-ttl -d 'How long a lock lasts; it is not renewed [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l retry -d 'How long a reader sleeps when the mutex is taken [default: 50ms]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l request-timeout -d 'A request that takes longer has failed [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l round-trip -d 'A round trip to Redis, in the model [default: 0.2ms]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l outage-at -d 'When the origin starts to fail [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l outage-for -d 'How long it fails for [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l crash-at -d 'The first to rebuild a key after this time dies, leaving any lock behind' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l null-ttl -d 'Remember an id that does not exist for this long; 0 is not at all [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l load-limit -d 'rate-limit: loads a second, with a burst of as many [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l refresh-every -d 'scheduled: the timer\'s period [default: 80% of --ttl]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l timer-late -d 'scheduled: how late each run of the timer is [default: 0]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l beta -d 'xfetch: above 1 refreshes earlier [default: 1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l hot-keys -d 'hybrid: how many keys use logical expiry [default: 1% of --keys]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l follow-lag -d 'follow: how long after a change sync hears of it [default: 50ms]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l list -d 'Explain the strategies and the scenarios'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l live -d 'Use a real Redis, real locks and the wall clock, under a key prefix that is removed after'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l stagger -d 'Keys start at random ages, as in a cache that has run for long'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l cold -d 'Keys start absent'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l write-through -d 'Each change at the origin is also written to the cache'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand simulate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l output -d 'The file to write, which must not exist, or - for stdout [default: cachectl.toml]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l zone -d 'The application\'s time zone [default: as its values show it]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l sample -d 'Scan about this many keys to find families, such as cache:shop:{id} [default: 500000]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l update -d 'Update the existing config file: replace unproven guesses, and add new fields and caches'
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l table -d 'A table to follow, and its column for each key field: sku:id=product_id [default: from --query]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l publication -d 'The PostgreSQL publication that --follow reads [default: cachectl]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l follow -d 'Also check that the database is set up for sync --follow'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l fresh-for -d 'Each key must stay fresh, and in Redis, for this long' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l fresh-until -d 'Each key must stay fresh, and in Redis, until this time' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l min-rows -d 'Refuse a source with fewer good rows, such as a truncated export' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l ignore-field -d 'Leave these fields out of the comparison, by name or by dotted path' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l null-marker -d 'The application\'s "no such item" value [default: zero bytes]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l compare-data -d 'Each payload must equal its row'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand man" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l watch -d 'Keep running, and correct each key that someone else writes or deletes in Redis' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l changed-column -d 'Keep running, and poll a column such as update_time' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l changes -d 'Follow the Debezium, Canal or Maxwell JSON lines in this file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l every -d 'Keep running, and compare all rows and keys this often' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l listen -d 'Serve /metrics, /healthz and /readyz at this address' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l on-gone -d 'What to do with a key whose row was deleted [default: keep]' -r -f -a "keep\t'Leave the old value, and exit 1'
delete\t'Delete the key'
null\t'Write a null marker that lasts --null-ttl'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l max-gone -d 'Remove nothing if more keys than this have no row: 10% or 500 [default: 10%, at least 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l null-ttl -d 'How long a "no such item" marker lasts [default: 2m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l null-marker -d 'The application\'s "no such item" value [default: zero bytes]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l ignore-field -d 'Leave these fields out of the comparison, by name or by dotted path' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l existing-only -d 'Create no keys; the default for strings with --envelope none, unless --existing-only=false' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l within -d 'Also renew equal values that go stale within this time' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l on-change -d 'What to do with a key whose row has changed [default: reload]' -r -f -a "reload\t'Load the key\'s row, and write it'
expire\t'Mark the key stale, for the application to rebuild'
delete\t'Delete the key'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l table -d 'A table to follow, and its column for each key field: sku:id=product_id [default: from --query]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l publication -d 'The PostgreSQL publication that --follow reads [default: cachectl]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l recheck -d 'Recheck each changed key this much later, in case a replica lagged; 0s for never [default: 2s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l poll -d 'How often --changed-column is polled [default: 1s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l concurrency -d 'How many loads may run at once [default: 10]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l wait -d 'How long to wait for someone else\'s lock [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l min-rows -d 'Refuse a source with fewer good rows, such as a truncated export' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l follow -d 'Keep running, and reload each key when its row changes'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -s y -l yes -d 'Confirm --on-gone delete or --on-gone null'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand sync" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l wait -d 'How long to wait for someone else\'s lock [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l exec -d 'Run this with sh for each key; it prints the payload as JSON, or null if the item is gone' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l null-ttl -d 'How long a "no such item" marker lasts [default: 2m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l null-marker -d 'The application\'s "no such item" value [default: zero bytes]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l load -d 'Use the configured source'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l background -d 'Refresh a stale value in a detached process, and exit at once'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l literal -d 'The key is not a pattern, although it holds *, ? or ['
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand get" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l set -d 'Change only this field, as in price=19.90 or \'skus[0].name="Tea"\'; repeatable' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l wait -d 'How long to wait for someone else\'s lock [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l literal -d 'The key is not a pattern, although it holds *, ? or ['
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand put" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l in -d 'Go stale this long from now, instead of at once' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l wait -d 'How long to wait for someone else\'s lock [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -s y -l yes -d 'Act on a pattern, instead of only reporting what would be done'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l extend-only -d 'Never bring an expiry forward'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand expire" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand delete" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l hottest -d 'Only the N most read, by the server\'s LFU counters' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l allow -d 'Write even if these safety checks object' -r -f -a "layout\t'Replace values that have another format or Redis type'
memory\t'Load more than fits in the server\'s memory'
snapshot\t'Keep refreshing from a file, although its rows grow old'"
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l ttl -d 'How long a value stays fresh; with --envelope none the Redis TTL, or never [default: 30m]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l expire-at -d 'Go stale at this time, such as \'2030-01-02 10:00\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l jitter -d 'Add up to this much to each key\'s lifetime: 10% or 5m' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l hard-ttl -d 'Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l reader -d 'Check each value with the application\'s own deserializer' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -s y -l yes -d 'Act on a pattern, instead of only reporting what would be done'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand promote" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l min-rows -d 'Refuse a source with fewer good rows, such as a truncated export' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l stale-for -d 'How long a value must have been stale [default: 24h]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l from -d 'Take rows from this CSV or JSON file, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l exec -d 'Run this with sh for each key; it prints the payload as JSON, or null if the item is gone' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l sql-url -d 'The database: mysql://, postgres://, jdbc: or sqlite:PATH; else CACHECTL_SQL_URL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l sql-password-file -d 'A file that holds the database\'s password; else MYSQL_PWD or PGPASSWORD' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l query -d 'The SELECT for all rows; a WHERE is added to it to load single keys' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l query-one -d 'The SELECT for one key, if a WHERE cannot be added to --query: \'select ... where id = {id}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l sql-zone -d 'The zone that the database shows times in [default: its own]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l load-timeout -d 'The longest wait for one key\'s load, or for a query\'s next row [default: 30s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l max-row-size -d 'The largest row, or payload on stdin [default: 16MiB]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l payload -d 'How a row becomes a payload, as in \'{"id":<id:string>,"at":<create_time:millis>}\'' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l ttl-field -d 'Take each row\'s lifetime from this field' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l value -d 'The payload is this one field, not the whole row' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l columns -d 'The payload is these fields' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l rename -d 'Convert the column names to this case' -r -f -a "camel\t'type_id becomes typeId'
snake\t'typeId becomes type_id'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l type -d 'Give a column a type: string, number, bool or json' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l null-text -d 'A CSV cell with this text is null in text columns too; alone, it means NULL' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l as -d 'The Redis type of the keys. All but string have no envelope by default, so --ttl is the Redis TTL [default: string]' -r -f -a "string\t'One value'
hash\t'A hash field for each field of the payload or, with --field, for each row'
list\t'An element for each row, in the source\'s order'
set\t'An element for each row'
zset\t'An element for each row, with its --score'
geo\t'An element for each row, at its --position'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l field -d 'With --as hash: each row is a field, named by this column' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l score -d 'With --as zset: the column that holds each row\'s score' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l position -d 'With --as geo: the columns that hold each row\'s longitude and latitude' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l group -d 'The payload is the JSON array of all rows that have the key, in the source\'s order' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l input-format -d 'The file\'s format [default: told from its content]' -r -f -a "csv\t''
tsv\t''
json\t'An array of rows, or an object told apart by its content'
jsonl\t'One JSON object a line'
object\t'One JSON object of key to payload'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l delimiter -d 'The CSV delimiter, or tab [default: told from the header]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l escape -d 'Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL\'s COPY write them' -r -f -a "backslash\t'As mysql -B, INTO OUTFILE and PostgreSQL\'s text COPY write'
none\t'Backslashes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l quote -d 'Whether quotes enclose cells or are data' -r -f -a "double\t'Double quotes enclose a cell'
none\t'Quotes are data'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l header -d 'Name the columns of a file that has no header' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l encoding -d 'The file\'s encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l root -d 'Where the rows are in a JSON document, such as /RECORDS' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -s y -l yes -d 'Act on a pattern, instead of only reporting what would be done'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l load -d 'Keep the keys that the configured query or command still has'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l learn -d 'Work out the application\'s format from live keys and their rows, and print it'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand sweep" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l keys-from -d 'Also take keys from this file, one a line, or - for stdin' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l key -d 'The key template, such as \'cache:shop:{id}\'; {{ and }} are literal braces' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l lock -d 'The lock\'s name, made from {key} or the key\'s fields [default: lock:shop:1 for cache:shop:1]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l lock-kind -d 'How the application keeps its locks [default: string]' -r -f -a "string\t'SET NX with a token'
redisson\t'The hash that Redisson\'s RLock uses'"
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l lock-ttl -d 'The lock\'s TTL, which is renewed during a load [default: 10s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l envelope -d 'The JSON that wraps the data and its expiry, or none [default: {"data":<data>,"expireTime":<millis>}]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l raw -d 'With --envelope none, store text without quotes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l like -d 'Copy the envelope\'s layout from this existing key' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l zone -d 'The application\'s time zone: Asia/Shanghai, +08:00 or local' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l literal -d 'Treat *, ? and [ as part of the key, and keep spaces in --keys-from'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -s y -l yes -d 'Act on a pattern; for a named key, remove its lock even if that has a TTL'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l double-encoded -d 'The whole envelope is inside a JSON string'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l strict -d 'Refuse, rather than warn, when the application may not read a new value'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand unlock" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l backup -d 'First save each old value to this new file, for cachectl restore' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l rate -d 'At most this many keys a second' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l url -d 'HOST:PORT, redis://, rediss://, unix:// or redis+sentinel://H1:P1,H2:P2/NAME' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l password-file -d 'A file that holds the password; else CACHECTL_PASSWORD or REDISCLI_AUTH' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l user -d 'The ACL user, if the URL does not name one' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l tls-ca -d 'A private certificate authority, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l tls-cert -d 'A client certificate, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l tls-key -d 'The client certificate\'s key, in PEM' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l timeout -d 'For connecting and for each reply [default: 5s]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l retry-for -d 'How long to retry after a fault in mid-run [default: twice --timeout]' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l wait-replicas -d 'Succeed only once N replicas have the writes' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l format -d 'How results are printed [default: table]' -r -f -a "table\t'For people'
json\t'One document'
jsonl\t'One record a line'"
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l config -d 'The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]' -r -F
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l cache -d 'Work on this configured cache only' -r
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l dry-run -d 'Show what would be written, and write nothing'
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l tls-insecure -d 'Do not verify the server\'s certificate'
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -l json -d 'The same as --format json'
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -s q -l quiet -d 'No progress or notes; results, warnings and errors remain'
complete -c cachectl -n "__fish_cachectl_using_subcommand restore" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "preheat" -d 'Fill a cache with every row of a file or a query'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "inspect" -d 'Show one key in full, or the state of many and when they go stale'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "refresh" -d 'Reload keys from their source, under the application\'s lock'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "simulate" -d 'Compare a mutex, logical expiry and others under your load'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "init" -d 'Find a Redis\'s caches and their tables, and write cachectl.toml'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "doctor" -d 'Check the server, the keys and the sources, and say what to fix'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "verify" -d 'Check that every row of a source is in the cache'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "man" -d 'Write the manual pages into a folder'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "sync" -d 'Make a cache equal to its database, once or all the time'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "get" -d 'Print a key\'s data; with --load, also reload it if it is due'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "put" -d 'Write new data for a key after a database update'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "expire" -d 'Mark values stale, or move and spread their expiries'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "delete" -d 'Delete named keys now'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "promote" -d 'Convert plain JSON values to logical expiry'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "sweep" -d 'Delete values that have been stale for a long time'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "unlock" -d 'Remove a key\'s stuck lock'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "restore" -d 'Undo a run from the file that its --backup wrote'
complete -c cachectl -n "__fish_cachectl_using_subcommand help; and not __fish_seen_subcommand_from preheat inspect refresh simulate init doctor verify completions man sync get put expire delete promote sweep unlock restore help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
