//! Streams, transfers and launches, with the shortcuts that make them cheap.

pub mod arguments;
mod built;
mod cached;
mod capture;
mod checking;
mod command;
mod constants;
pub mod context;
pub mod graph;
mod holds;
mod lane;
mod launch;
pub mod memory;
pub mod module;
mod operation;
pub mod pinned;
pub mod program;
pub mod shape;
mod side_stream;
mod staged;
pub mod stream;
pub mod ticket;
mod timeline;
pub mod transfer;
