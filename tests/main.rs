//! The real binary against real servers: a module for each command, then for what they share.

mod support;

mod config;
mod doctor;
mod edits;
mod envelopes;
mod faults;
mod files;
mod get;
mod inspect;
mod interface;
mod preheat;
mod put;
mod refresh;
mod released;
mod restore;
mod simulate;
mod sql;
mod topologies;
mod verify;
