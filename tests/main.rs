//! The real binary against real servers: a module for each command, then for what they share.

mod support;

mod advice;
mod collections;
mod config;
mod databases;
mod deployment;
mod doctor;
mod edits;
mod envelopes;
mod exports;
mod faults;
mod files;
mod follow;
mod formats;
mod get;
mod hazards;
mod init;
mod inspect;
mod interface;
mod layers;
mod manual;
mod payloads;
mod preheat;
mod put;
mod refresh;
mod released;
mod restore;
mod safety;
mod servers;
mod service;
mod simulate;
mod sql;
mod sync;
mod topologies;
mod verify;
