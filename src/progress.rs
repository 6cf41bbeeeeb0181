//! How long-running work tells the user what it is doing without printing anything itself.

pub trait Progress: Sync {
    /// Starts counting a new stage, with its size where that is known.
    fn stage(&self, name: &str, total: Option<u64>);
    fn advance(&self, steps: u64);
    /// Something worth knowing. Each distinct text is shown once.
    fn note(&self, text: &str);
    /// Something that is probably a mistake. Each distinct text is shown once.
    fn warn(&self, text: &str);
}
