//! The product's own source, parsed, for the tests that hold it to a rule.

use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};

use super::ROOT;

/// One file, without its unit tests.
pub struct Module {
    /// Such as `["ops", "sync", "pass"]`.
    pub path: Vec<String>,
    /// Every path that it imports or names, as written.
    pub mentions: Vec<Vec<String>>,
    /// Its string literals, and the doc comments, of which help is made.
    pub texts: Vec<String>,
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                files_below(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

pub fn modules() -> Vec<Module> {
    let source = Path::new(ROOT).join("src");
    let mut modules = Vec::new();
    for file in files_below(&source)
        .iter()
        .filter(|file| file.extension() == Some("rs".as_ref()))
    {
        let name = file.strip_prefix(&source).unwrap().with_extension("");
        let parts = name.iter().map(|part| part.to_string_lossy().into_owned());
        let path: Vec<String> = parts.filter(|part| part != "mod").collect();
        if path.iter().any(|part| part == "tests") {
            continue;
        }
        let mut module = Module {
            path,
            mentions: Vec::new(),
            texts: Vec::new(),
        };
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
        modules.push(module);
    }
    modules
}

impl Module {
    fn import(&mut self, mut path: Vec<String>, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.import(path, &step.tree);
            }
            syn::UseTree::Group(group) => group
                .items
                .iter()
                .for_each(|tree| self.import(path.clone(), tree)),
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.push(ident.to_string());
                self.mentions.push(path);
            }
            syn::UseTree::Glob(_) => self.mentions.push(path),
        }
    }

    /// A macro's arguments are not parsed, so its literals are picked out of its tokens.
    fn literals(&mut self, mut tokens: syn::buffer::Cursor) {
        while let Some((_, next)) = tokens.token_tree() {
            if let Some((inside, ..)) = tokens.any_group() {
                self.literals(inside);
            } else if let Some((literal, _)) = tokens.literal()
                && let syn::Lit::Str(text) = syn::Lit::new(literal)
            {
                self.texts.push(text.value());
            }
            tokens = next;
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            visit::visit_item_mod(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.push(
            path.segments
                .iter()
                .map(|step| step.ident.to_string())
                .collect(),
        );
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_lit_str(&mut self, text: &syn::LitStr) {
        self.texts.push(text.value());
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.literals(syn::buffer::TokenBuffer::new2(call.tokens.clone()).begin());
    }
}
