-- Each mysql-*.bin beside this file is the binary log that this script left on that version of
-- MySQL, started with --log-bin --server-id=1 --binlog-format=ROW.
create database shop;
use shop;
create table item (
  id bigint primary key, stock mediumint, price decimal(9, 2), opens time(1), doc json,
  name varchar(20) character set utf8mb4, day date
);
flush logs;
insert into item values
  (9007199254740993, -8000000, 19.90, '-00:00:01.1', '{"a": "long enough to be patched", "b": 1}', '茶馆', '2024-02-03'),
  (2, null, null, null, null, null, null);
/*!80000 set binlog_row_value_options = partial_json */;
update item set doc = json_set(doc, '$.b', 2), name = 'tea' where id > 2;
set binlog_row_image = minimal;
delete from item where id = 2;
truncate item;
flush logs;
