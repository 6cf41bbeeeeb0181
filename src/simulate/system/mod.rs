//! One strategy at work. Its `reader` and its `background` jobs are `async fn`s, written as an
//! application would write them. They run in a `world` of `pools` and an `origin`, on the small
//! scheduler in `tasks`, and `drive` feeds them a workload while the `recorder` counts.

mod background;
mod drive;
mod origin;
mod pools;
mod reader;
mod recorder;
mod tasks;
mod world;

pub use drive::{STEPS, on_model, on_redis};
