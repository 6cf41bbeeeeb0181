//! Events about describing a server and its tables.
