//! Events about values and their formats.
