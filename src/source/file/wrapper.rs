//! Rows that lie deeper in a JSON document: following `--root`, and suggesting one.

use super::input::Input;
use super::json_text::{Container, peek, skip};
use crate::error::Failure;
use crate::json;
use crate::run::Run;
use crate::source::Shape;
use crate::text::{list, printable, shell_word};

/// How far into a document an array of rows is looked for.
const SEARCH_DEPTH: usize = 16;
/// How deep an array of objects is taken for the rows even if they lack the key's fields.
const WRAPPER_DEPTH: usize = 4;
const LIST_NAMES: [&str; 6] = ["rows", "records", "data", "list", "result", "results"];

/// A member's name as a step of a pointer that can be printed and pasted.
fn step_for(name: &[u8]) -> String {
    if name.is_empty() {
        return r#""""#.to_owned();
    }
    printable(name).replace('~', "~0").replace('/', "~1")
}

/// Moves to the value at `pointer`, and gives the containers that are then open.
pub fn descend(input: &mut Input, pointer: &str) -> Result<Vec<Container>, Failure> {
    let mut enclosing = Vec::new();
    for step in pointer.split('/').filter(|step| !step.is_empty()) {
        let wanted = step.replace("~1", "/").replace("~0", "~");
        let mut container = Container::enter(input)?;
        let mut passed = Vec::new();
        loop {
            match container.next(input)? {
                Some(name) if name == wanted.as_bytes() || step_for(&name) == step => break,
                Some(name) if passed.len() < 12 => passed.push(name),
                Some(_) => {}
                None => {
                    let message = format!(
                        "{} has no {wanted} for --root {pointer}",
                        input.source.name()
                    );
                    let fix = format!("at that level it has: {}", list(passed));
                    return Err(Failure::usage(printable(message)).fix(fix));
                }
            }
            skip(input, 0)?;
        }
        enclosing.push(container);
    }
    Ok(enclosing)
}

/// Whether the object that comes next maps keys to payloads, as opposed to being a row itself.
pub fn is_keyed(input: &Input, pointer: &str, shape: &Shape) -> Result<bool, Failure> {
    let mut survey = DocumentStart::new(shape);
    let mut names = Vec::new();
    // The look-ahead may end anywhere; errors are for the real pass to find.
    let _ = survey.object(&mut input.preview(), &Path::root(pointer), &mut names);
    let in_wrapper = survey.lists.iter().find(|list| list.path.is_wrapper);
    let fitting = survey.lists.iter().find(|list| list.has_key);

    if shape.finds_key_in(&names) {
        // A row may hold a list of objects, but a wrapper may have an id too.
        let is_named_as_rows = |list: &List| {
            let pointers = LIST_NAMES.map(|name| format!("{pointer}/{name}"));
            pointers
                .iter()
                .any(|usual| list.path.pointer.eq_ignore_ascii_case(usual))
        };
        return match in_wrapper {
            Some(list) if shape.key.is_some() && is_named_as_rows(list) => {
                Err(survey.wrapped(input, list))
            }
            _ => Ok(false),
        };
    }
    let members_can_be_rows =
        survey.a_member_has_key || shape.key_fields().iter().any(|field| field == "key");
    match (in_wrapper, fitting) {
        (None, None) => Ok(true),
        (None, Some(_)) if members_can_be_rows => Ok(true),
        (_, Some(list)) | (Some(list), None) => Err(survey.wrapped(input, list)),
    }
}

/// Refuses the array that comes next if its items are not rows, but hold them.
pub fn check_array(input: &Input, pointer: &str, shape: &Shape, run: &Run) -> Result<(), Failure> {
    let mut survey = DocumentStart::new(shape);
    let walked = survey.array(&mut input.preview(), &Path::root(pointer));
    let fitting = || survey.lists.iter().filter(|list| list.has_key);
    if fitting().any(|list| list.path.depth == 0) {
        return Ok(());
    }
    let Some(list) = fitting().next() else {
        return Ok(());
    };
    if walked.is_ok() {
        return Err(survey.wrapped(input, list));
    }
    // An item's own key may lie beyond the look-ahead.
    let file = input.source.name();
    run.warn(format!(
        "{file}: the rows may be wrapped; if so, pass --root {}",
        shell_word(&list.path.pointer)
    ));
    Ok(())
}

#[derive(Clone)]
struct Path {
    pointer: String,
    depth: usize,
    /// Whether every step is a word, as a wrapper's members are and keys and ids are not.
    is_wrapper: bool,
}

impl Path {
    fn root(pointer: &str) -> Path {
        Path {
            pointer: pointer.to_owned(),
            depth: 0,
            is_wrapper: true,
        }
    }

    fn join(&self, name: &[u8]) -> Path {
        let is_word = !name.contains(&b':') && !json::is_number(name);
        Path {
            pointer: format!("{}/{}", self.pointer, step_for(name)),
            depth: self.depth + 1,
            is_wrapper: self.is_wrapper && is_word && self.depth < WRAPPER_DEPTH,
        }
    }
}

/// An array that holds objects.
struct List {
    path: Path,
    /// Whether one of them has the key's fields.
    has_key: bool,
}

/// What the start of a document holds.
struct DocumentStart<'a> {
    shape: &'a Shape,
    /// In the order in which they open.
    lists: Vec<List>,
    /// Whether a member of the outermost object is an object with the key's fields.
    a_member_has_key: bool,
}

impl DocumentStart<'_> {
    fn new(shape: &Shape) -> DocumentStart<'_> {
        DocumentStart {
            shape,
            lists: Vec::new(),
            a_member_has_key: false,
        }
    }

    /// Collects the object's member names in `names`, as far as it can be read.
    fn object(
        &mut self,
        input: &mut Input,
        path: &Path,
        names: &mut Vec<String>,
    ) -> Result<(), Failure> {
        let mut container = Container::enter(input)?;
        while let Some(name) = container.next(input)? {
            names.push(String::from_utf8_lossy(&name).into_owned());
            match peek(input)? {
                Some(b'{') if path.depth < SEARCH_DEPTH => {
                    let mut inner = Vec::new();
                    let walked = self.object(input, &path.join(&name), &mut inner);
                    self.a_member_has_key |= path.depth == 0 && self.shape.finds_key_in(&inner);
                    walked?;
                }
                Some(b'[') if path.depth < SEARCH_DEPTH => self.array(input, &path.join(&name))?,
                _ => skip(input, 0)?,
            }
        }
        Ok(())
    }

    fn array(&mut self, input: &mut Input, path: &Path) -> Result<(), Failure> {
        let mut container = Container::enter(input)?;
        let mut listed = None;
        let mut has_key = false;
        while let Some(index) = container.next(input)? {
            let is_searched = !has_key && path.depth < SEARCH_DEPTH;
            match peek(input)? {
                Some(b'{') if is_searched => {
                    let list = *listed.get_or_insert(self.lists.len());
                    if list == self.lists.len() {
                        let path = path.clone();
                        self.lists.push(List { path, has_key });
                    }
                    let mut names = Vec::new();
                    let walked = self.object(input, &path.join(&index), &mut names);
                    has_key = self.shape.finds_key_in(&names);
                    self.lists[list].has_key = has_key;
                    walked?;
                }
                Some(b'[') if is_searched => self.array(input, &path.join(&index))?,
                _ => skip(input, 0)?,
            }
        }
        Ok(())
    }

    fn wrapped(&self, input: &Input, rows: &List) -> Failure {
        let pointer = &rows.path.pointer;
        let mut fix = format!("pass --root {}", shell_word(pointer));
        if input.rest().starts_with(b"{") {
            fix += ", or --input-format object if the file maps keys to payloads";
        }
        let inside = format!("{pointer}/");
        let is_other =
            |list: &&List| list.path.pointer != *pointer && !list.path.pointer.starts_with(&inside);
        if let Some(other) = self.lists.iter().filter(is_other).find(|list| list.has_key) {
            fix += &format!(
                "\nthat reads one list, and there is another at {}",
                other.path.pointer
            );
        }
        let message = format!("the rows seem to be wrapped, at {pointer}");
        Failure::usage(message).at(input.source.name()).fix(fix)
    }
}
