//! How a delimited file spells its cells: what the user said, and what a reader then goes by.

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Escape {
    /// As mysql -B, INTO OUTFILE and PostgreSQL's text COPY write
    Backslash,
    /// Backslashes are data
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Quote {
    /// Double quotes enclose a cell
    Double,
    /// Quotes are data
    None,
}

/// What the user said. Where they said nothing, a file that seems to need it gets a message.
#[derive(Clone, Debug, Default)]
pub struct CsvDialect {
    pub escape: Option<Escape>,
    pub quote: Option<Quote>,
    /// The columns of a file that has no header.
    pub header: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Syntax {
    pub delimiter: u8,
    pub quote: Quote,
    /// In a file with backslash escapes, the one line end that is not data.
    pub escaped: Option<LineEnd>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnd {
    Lf,
    CrLf,
    Cr,
}

impl CsvDialect {
    /// `head` is the start of the file.
    pub(super) fn syntax(&self, delimiter: u8, head: &[u8]) -> Syntax {
        let is_escaped = self.escape == Some(Escape::Backslash);
        let has_quoted_header = self.header.is_empty() && head.starts_with(b"\"");
        // Databases put no quotes around the cells of their own tab-separated format.
        let usual_quote = if is_escaped && delimiter == b'\t' && !has_quoted_header {
            Quote::None
        } else {
            Quote::Double
        };
        Syntax {
            delimiter,
            quote: self.quote.unwrap_or(usual_quote),
            escaped: is_escaped.then(|| LineEnd::commonest(head)),
        }
    }

    pub(super) fn flags_given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            self.escape.is_some().then_some("--escape"),
            self.quote.is_some().then_some("--quote"),
            (!self.header.is_empty()).then_some("--header"),
        ];
        flags.into_iter().flatten()
    }
}

impl LineEnd {
    /// MySQL escapes only the line end that it writes, and leaves the others bare inside cells.
    fn commonest(head: &[u8]) -> LineEnd {
        // The last one may be the newline that `Input` adds.
        let head = head.strip_suffix(b"\n").unwrap_or(head);
        let mut lf = 0;
        let mut crlf = 0;
        for at in memchr::memchr_iter(b'\n', head) {
            match head[..at] {
                [.., b'\\'] | [.., b'\\', b'\r'] => {}
                [.., b'\r'] => crlf += 1,
                _ => lf += 1,
            }
        }
        if crlf > 0 && crlf >= lf {
            LineEnd::CrLf
        } else if !head.contains(&b'\n') && head.contains(&b'\r') {
            LineEnd::Cr
        } else {
            LineEnd::Lf
        }
    }
}
