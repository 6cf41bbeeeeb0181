//! A file that a run is to write. It is checked before the run and replaced only after it, whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::Failure;

pub struct Destination {
    /// The flag that named it.
    flag: &'static str,
    path: PathBuf,
}

impl Destination {
    pub fn check(flag: &'static str, path: &Path) -> Result<Destination, Failure> {
        let mut destination = Destination {
            flag,
            path: path.to_owned(),
        };
        if path.is_file()
            && let Ok(target) = path.canonicalize()
        {
            // It is the file behind a link that gets replaced.
            destination.path = target;
        }
        match destination.probe() {
            Ok(()) => Ok(destination),
            Err(error) => Err(Failure::usage(destination.complaint(&error)).fix("check the path")),
        }
    }

    fn complaint(&self, error: &io::Error) -> String {
        format!(
            "cannot write {} {}: {}",
            self.flag,
            self.path.display(),
            error.kind()
        )
    }

    /// A pipe or a device, which is written in place.
    fn is_stream(&self) -> bool {
        self.path
            .metadata()
            .is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    fn probe(&self) -> io::Result<()> {
        if self.is_stream() {
            return Ok(());
        }
        if self.path.exists() {
            File::options().write(true).open(&self.path)?;
        }
        self.draft().map(drop)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        // Created as any file is, since a temporary file would be readable only by its owner.
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
    }

    fn replace(&self, content: &[u8]) -> io::Result<()> {
        if self.is_stream() {
            return fs::write(&self.path, content);
        }
        let mut draft = self.draft()?;
        draft.write_all(content)?;
        if let Ok(old) = self.path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(&self.path)?;
        Ok(())
    }

    pub fn write(&self, content: &[u8]) -> Result<(), Failure> {
        self.replace(content)
            .map_err(|error| Failure::failed(self.complaint(&error)))
    }
}
