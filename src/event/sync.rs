//! Events about keeping a cache equal to its source.
