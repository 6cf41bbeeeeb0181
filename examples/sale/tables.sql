-- A small shop before a sale. SQLite, MySQL, MariaDB and PostgreSQL all take this file.
create table category (
  id integer primary key,
  name varchar(40) not null,
  sort integer not null
);
insert into category values (1, 'Tea', 2), (2, 'Teapots', 1), (3, 'Cups', 3);

create table product (
  id integer primary key,
  category_id integer not null,
  name varchar(40) not null,
  price decimal(8, 2) not null,
  stock integer not null,
  sold integer not null
);
create index product_by_category on product (category_id);
insert into product values
  (1, 1, 'Green tea', 19.95, 120, 340),
  (2, 1, '龙井', 35.25, 40, 512),
  (3, 2, 'Clay teapot', 45.75, 8, 27),
  (4, 2, 'Glass teapot', 22.15, 15, 61),
  (5, 3, 'Tasting cup', 6.55, 200, 198);

create table store (
  id integer primary key,
  name varchar(40) not null,
  city varchar(20) not null,
  lon decimal(9, 6) not null,
  lat decimal(9, 6) not null
);
insert into store values
  (1, 'West Lake', 'hangzhou', 120.149192, 30.246078),
  (2, 'East Station', 'hangzhou', 120.212600, 30.290851),
  (3, 'Old Town', 'zurich', 8.544407, 47.371742);
