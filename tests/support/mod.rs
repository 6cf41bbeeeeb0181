//! Real servers in private folders, and the real binary run against them.

mod cli;
pub mod code;
mod databases;
mod oracle;
mod process;
mod proxy;
mod redis;
mod relay;
mod service;
mod tables;
mod topologies;

pub use self::redis::*;
pub use cli::*;
pub use databases::*;
pub use oracle::*;
pub use process::*;
pub use proxy::*;
pub use relay::*;
pub use service::*;
pub use tables::*;
pub use topologies::*;
