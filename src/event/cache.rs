//! Events about reading and changing keys.
