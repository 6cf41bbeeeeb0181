//! SQL with values beside it. Only a driver brings the two together.

#[derive(Clone, Debug, PartialEq)]
pub enum Parameter {
    Text(String),
    /// Always a JSON number.
    Number(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Default)]
pub struct Statement {
    text: String,
    /// Each value, after the offset in `text` where it belongs.
    values: Vec<(usize, Parameter)>,
}

impl Statement {
    pub fn new(text: &str) -> Statement {
        Statement {
            text: text.to_owned(),
            values: Vec::new(),
        }
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_value(&mut self, value: Parameter) {
        self.values.push((self.text.len(), value));
    }

    pub fn append(&mut self, other: &Statement) {
        for (offset, value) in &other.values {
            self.values.push((self.text.len() + offset, value.clone()));
        }
        self.push(&other.text);
    }

    /// The same statement with `prefix`, such as `EXPLAIN`, in front.
    pub fn prefixed(&self, prefix: &str) -> Statement {
        let mut statement = Statement::new(prefix);
        statement.append(self);
        statement
    }

    /// Selects `columns` from this one's rows. More may be pushed, such as a `WHERE`.
    pub fn select(&self, columns: &str) -> Statement {
        let mut statement = self.prefixed(&format!("SELECT {columns} FROM ("));
        statement.push(") AS cachectl_rows");
        statement
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = &Parameter> {
        self.values.iter().map(|(_, value)| value)
    }

    /// The SQL, with what `spell` gives for each value and its number, from 1.
    pub fn text(&self, spell: impl Fn(usize, &Parameter) -> String) -> String {
        let mut text = String::new();
        let mut done = 0;
        for (index, (offset, value)) in self.values.iter().enumerate() {
            text.push_str(&self.text[done..*offset]);
            text.push_str(&spell(index + 1, value));
            done = *offset;
        }
        text.push_str(&self.text[done..]);
        text
    }
}
