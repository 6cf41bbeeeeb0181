-- The database behind the recorded session and config file.
create table product (id integer primary key, name text, price decimal(8,2), on_sale boolean, status int, tags text, remark text, create_time datetime, password text);
insert into product values
  (1, 'Green tea', 19.5, 1, 1, 'tea,green', 'new', '2024-03-15 10:20:31', 'a1'),
  (2, 'Black tea', 7.25, 0, 2, 'tea', null, '2024-07-16 04:05:06', 'b2'),
  (3, 'Teapot', 120.75, 1, 1, 'pot,clay', null, '2023-11-02 03:04:05', 'c3'),
  (4, 'Cup', 3.5, 0, 2, 'cup', 'fragile', '2022-07-09 23:59:58', 'd4');
create table member (id integer primary key, nick_name text, icon text, born date);
insert into member values (1, 'ann', '/a.jpg', '1995-03-08'), (2, 'bob', null, '2001-11-30'), (3, 'cy', null, '1998-01-09');
