//! A seeded property: for a made-up application, the format learned from a few rows writes the
//! rest as the application does. The application is written here, apart from the template's code.

use fastrand::Rng;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::*;

const WORDS: [&str; 12] = [
    "unit", "order", "shop", "user", "last", "base", "total", "main", "gift", "area", "rank", "pay",
];
const ZONES: [&str; 4] = ["UTC", "Asia/Shanghai", "America/New_York", "Europe/Berlin"];
const DATE_SPELLINGS: usize = 12;

#[derive(Clone)]
enum Sort {
    Text,
    Integer,
    Long,
    Money,
    Flag,
    Time(usize),
    List(Vec<Field>),
    /// A column that the application does not cache.
    Secret,
}

#[derive(Clone)]
struct Field {
    column: String,
    member: String,
    sort: Sort,
}

/// A cell's text, or the items of its list.
#[derive(Clone)]
enum Datum {
    Null,
    Text(String),
    List(Vec<Vec<Datum>>),
}

#[derive(Clone, Copy, PartialEq)]
enum Typing {
    None,
    Property,
    Wrapper,
}

struct Application {
    fields: Vec<Field>,
    /// The order of the members.
    order: Vec<usize>,
    typing: Typing,
    omits_nulls: bool,
    quotes_longs: bool,
    zone: &'static str,
    envelope: (&'static str, &'static str),
}

fn fields(rng: &mut Rng, depth: usize) -> Vec<Field> {
    let snake = rng.u8(..4) == 0;
    let mut words = WORDS;
    rng.shuffle(&mut words);
    let mut fields = Vec::new();
    for word in &words[..rng.usize(3..9)] {
        let (noun, sort) = match rng.u8(..9) {
            0 | 1 => ("name", Sort::Text),
            2 => ("count", Sort::Integer),
            3 => ("id", Sort::Long),
            4 => ("price", Sort::Money),
            5 => ("flag", Sort::Flag),
            6 if depth == 0 => ("items", Sort::List(self::fields(rng, 1))),
            7 if !fields.is_empty() => ("secret", Sort::Secret),
            _ => ("time", Sort::Time(rng.usize(..DATE_SPELLINGS))),
        };
        let column = format!("{word}_{noun}");
        let member = match sort {
            Sort::Text | Sort::Long if rng.u8(..4) == 0 => format!("my{}", fields.len()),
            _ if snake => column.clone(),
            _ => heck::ToLowerCamelCase::to_lower_camel_case(column.as_str()),
        };
        fields.push(Field {
            column,
            member,
            sort,
        });
    }
    fields
}

#[derive(Clone, Copy, PartialEq)]
enum Nulls {
    Never,
    Sometimes,
}

fn datum(rng: &mut Rng, sort: &Sort, nulls: Nulls) -> Datum {
    if nulls == Nulls::Sometimes && rng.u8(..4) == 0 {
        return Datum::Null;
    }
    Datum::Text(match sort {
        Sort::Text | Sort::Secret => {
            let start = rng
                .choice(["tea ", "茶\"", "0", "a\\b\n", "<b>", "1"])
                .unwrap();
            format!("{start}{}", rng.u32(1000..))
        }
        Sort::Integer => rng.u8(..20).to_string(),
        Sort::Long => rng.u64(1000..1 << 62).to_string(),
        Sort::Money => format!("{}.{}0", rng.u16(..500), rng.u8(..10)),
        Sort::Flag => rng.u8(..2).to_string(),
        Sort::Time(_) => format!(
            "{}-{:02}-{:02} {:02}:{:02}:{:02}",
            rng.u16(2008..2030),
            rng.u8(1..13),
            rng.u8(1..29),
            rng.u8(4..24),
            rng.u8(..60),
            rng.u8(..4) * 17
        ),
        Sort::List(fields) => {
            let least = usize::from(nulls == Nulls::Never);
            let items = (0..rng.usize(least..4)).map(|_| row(rng, fields, nulls));
            return Datum::List(items.collect());
        }
    })
}

fn row(rng: &mut Rng, fields: &[Field], nulls: Nulls) -> Vec<Datum> {
    let data = fields.iter().map(|field| datum(rng, &field.sort, nulls));
    data.collect()
}

/// A row as a database gives it.
fn row_json(fields: &[Field], data: &[Datum]) -> String {
    let member = |(field, datum): (&Field, &Datum)| {
        let value = match (datum, &field.sort) {
            (Datum::List(items), Sort::List(fields)) => {
                let items: Vec<String> = items.iter().map(|item| row_json(fields, item)).collect();
                format!("[{}]", items.join(", "))
            }
            (Datum::Text(text), Sort::Text | Sort::Secret | Sort::Time(_)) => {
                Value::from(text.as_str()).to_string()
            }
            (Datum::Text(text), _) => text.clone(),
            _ => "null".to_owned(),
        };
        format!("\"{}\": {value}", field.column)
    };
    let members: Vec<String> = fields.iter().zip(data).map(member).collect();
    format!("{{{}}}", members.join(", "))
}

/// The same row as a CSV file gives it.
fn untyped(json: &str) -> Row {
    let mut row = Row::default();
    for (name, value) in json::fields(json.as_bytes()).unwrap() {
        let text = Cell::Json(value).text();
        let cell = if value == b"null" {
            Cell::Null
        } else {
            Cell::Untyped(&text)
        };
        row.push(str::from_utf8(&name).unwrap(), cell);
    }
    row
}

impl Application {
    fn new(rng: &mut Rng) -> Application {
        let fields = fields(rng, 0);
        let mut order: Vec<usize> = (0..fields.len()).collect();
        rng.shuffle(&mut order);
        let envelopes = [
            ("", ""),
            (r#"{"data":"#, r#","expireTime":1893524645678}"#),
            (r#"{"logicalExpireAt":[2030,1,2,3,4],"item":"#, "}"),
        ];
        Application {
            fields,
            order,
            typing: rng
                .choice([Typing::None, Typing::Property, Typing::Wrapper])
                .unwrap(),
            omits_nulls: rng.bool(),
            quotes_longs: rng.bool(),
            zone: rng.choice(ZONES).unwrap(),
            envelope: rng.choice(envelopes).unwrap(),
        }
    }

    fn wrap(&self, class: &str, value: String) -> String {
        if self.typing == Typing::None {
            return value;
        }
        format!("[\"{class}\",{value}]")
    }

    fn time(&self, text: &str, spelling: usize) -> String {
        let local: DateTime = text.parse().unwrap();
        let zoned = local.in_tz(self.zone).unwrap();
        let utc = zoned.with_time_zone(TimeZone::UTC);
        let text =
            |time: &jiff::ZonedDateTime, pattern: &str| format!("\"{}\"", time.strftime(pattern));
        let bare = |pattern: &str| zoned.strftime(pattern).to_string();
        match spelling {
            0 => self.wrap(
                "java.util.Date",
                zoned.timestamp().as_millisecond().to_string(),
            ),
            1 => zoned.timestamp().as_second().to_string(),
            2 => format!("{}.000000000", zoned.timestamp().as_second()),
            3 => text(&zoned, "%Y-%m-%dT%H:%M:%S"),
            4 => text(&zoned, "%Y/%m/%d %H:%M"),
            5 => text(&utc, "%Y-%m-%dT%H:%M:%SZ"),
            6 => text(&zoned, "%Y-%m-%dT%H:%M:%S.000%:z"),
            7 => text(&utc, "%Y-%m-%d %H:%M:%S"),
            8 => text(&zoned, "%b %-d, %Y, %-I:%M:%S %p"),
            9 if local.second() == 0 => bare("[%Y,%-m,%-d,%-H,%-M]"),
            9 => bare("[%Y,%-m,%-d,%-H,%-M,%-S]"),
            10 => bare(r#"{"year":%Y,"month":%-m,"day":%-d}"#),
            _ => format!("\"{}\"", zoned.timestamp().as_millisecond()),
        }
    }

    fn value(&self, sort: &Sort, datum: &Datum) -> String {
        match (sort, datum) {
            (Sort::List(fields), Datum::List(items)) => {
                let order: Vec<usize> = (0..fields.len()).rev().collect();
                let items = items.iter().map(|item| self.object(fields, &order, item));
                let items: Vec<String> = items.collect();
                self.wrap("java.util.ArrayList", format!("[{}]", items.join(",")))
            }
            (Sort::Text, Datum::Text(text)) => Value::from(text.as_str()).to_string(),
            (Sort::Long, Datum::Text(text)) if self.quotes_longs => format!("\"{text}\""),
            (Sort::Money, Datum::Text(text)) => self.wrap("java.math.BigDecimal", text.clone()),
            (Sort::Flag, Datum::Text(text)) => (text == "1").to_string(),
            (Sort::Time(spelling), Datum::Text(text)) => self.time(text, *spelling),
            (_, Datum::Text(text)) => text.clone(),
            _ => "null".to_owned(),
        }
    }

    fn object(&self, fields: &[Field], order: &[usize], data: &[Datum]) -> String {
        let mut members = Vec::new();
        if self.typing == Typing::Property {
            members.push(r#""@class":"com.shop.Item""#.to_owned());
        }
        for index in order {
            let field = &fields[*index];
            let value = self.value(&field.sort, &data[*index]);
            if !matches!(field.sort, Sort::Secret) && (value != "null" || !self.omits_nulls) {
                members.push(format!("\"{}\":{value}", field.member));
            }
        }
        let object = format!("{{{}}}", members.join(","));
        if self.typing == Typing::Wrapper {
            return self.wrap("com.shop.Item", object);
        }
        object
    }

    fn payload(&self, data: &[Datum]) -> String {
        self.object(&self.fields, &self.order, data)
    }
}

#[test]
fn a_format_learned_from_a_few_rows_writes_the_rest() {
    let mut with_old_samples = 0;
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let application = Application::new(&mut rng);
        let fields = &application.fields;
        let as_row = if rng.bool() { untyped } else { json_row };
        let old_samples = rng.usize(..3);

        let mut pairs = Vec::new();
        for index in 0..6 + old_samples {
            let nulls = if index < 5 {
                Nulls::Never
            } else {
                Nulls::Sometimes
            };
            let mut data = row(&mut rng, fields, nulls);
            if index == 5 {
                data[0] = Datum::Null;
            }
            let (before, after) = application.envelope;
            let live = format!("{before}{}{after}", application.payload(&data));
            if index >= 6 {
                for _ in 0..2 {
                    let changed = rng.usize(..fields.len());
                    data[changed] = datum(&mut rng, &fields[changed].sort, Nulls::Never);
                }
            }
            pairs.push(pair(as_row(&row_json(fields, &data)), &live));
        }
        rng.shuffle(&mut pairs);
        let learned = learn(&pairs, None, &Zone::parse(application.zone).unwrap()).unwrap();
        let context = format!("seed {seed}: {} {:?}", learned.payload, learned.findings);
        assert!(learned.reproduced >= 6, "{context}");
        assert!(learned.unexplained().is_empty(), "{context}");
        assert!(!learned.payload.to_string().contains("secret"), "{context}");
        with_old_samples += usize::from(learned.reproduced < learned.pairs);

        for _ in 0..20 {
            let data = row(&mut rng, fields, Nulls::Sometimes);
            let made = render(&learned, &as_row(&row_json(fields, &data)));
            assert_eq!(made, application.payload(&data), "{context}");
        }
    }
    assert!(with_old_samples > 40);
}
