//! Events about a simulation.
