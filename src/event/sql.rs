//! Events about reading databases.
