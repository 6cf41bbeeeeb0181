//! Events about reading files.
