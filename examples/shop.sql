-- The rows of shops.csv as a table: sqlite3 shop.db < shop.sql
create table shop (
  id integer primary key,
  name text not null,
  type_id integer,
  area text,
  avg_price decimal(8, 2),
  score decimal(2, 1),
  open boolean
);
insert into shop values
  (1, 'Tea House', 1, 'Old Town', 19.90, 4.7, true),
  (2, 'Noodles, Etc.', 1, 'Harbour', 12.50, 4.4, true),
  (3, '茶馆', 1, '西湖', 35.00, 4.9, true),
  (4, 'Corner Bakery', 2, 'Old Town', 6.80, 4.2, true),
  (5, 'Night Market Grill', 1, 'Riverside', 24.00, 4.5, false),
  (6, 'Book Nook', 3, 'University', 15.75, 4.8, true),
  (7, 'Harbour Sushi', 1, 'Harbour', 48.00, 4.6, true),
  (8, 'Green Grocer', 4, 'Riverside', 9.20, 4.1, true),
  (9, 'Karaoke Box', 5, 'Downtown', 60.00, 3.9, true),
  (10, 'Café Zürich', 2, 'Downtown', 8.40, 4.3, true),
  (11, 'Dumpling Den', 1, 'University', 11.00, 4.7, true),
  (12, 'Bike Works', 6, 'Riverside', 32.50, 4.0, false);
