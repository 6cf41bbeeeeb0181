//! `sync --follow` and `--changes`.
