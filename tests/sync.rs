//! `sync`, as one pass and as a service.
