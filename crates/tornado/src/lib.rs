//! What only TornadoVM's habits justify. Nothing here knows a driver or Java: the device crates
//! ask it what they may skip and what they must refuse.
//!
//! | TornadoVM's habit | Module | What follows from it |
//! |---|---|---|
//! | It uploads 24 bytes before every launch | [`context_block`] | Most of those uploads can be left out |
//! | Its kernels have a fixed form | [`opencl_c`], [`ptx`] | Their text proves a parameter's [`Usage`] |
//! | It names a PTX kernel after its task | [`ptx_outline`] | Equal kernels need a common name to share a cache entry |
//! | It declares a kernel's variables in any order | [`declarations`] | They are sorted for a cache key |
//! | It compiles scalar arguments into a kernel | [`constants`] | Many kernels differ only in numbers, and build if one of them does |
//! | All plans share one buffer for atomics | [`atomics`] | A failure spoils it only for a plan that uses it |
//! | After an exception it resumes mid-graph | [`resumption`] | An execution without work may be a failed one's rest |
//! | An array starts with a header | [`mapping`], [`arrays`] | Where a copy between two arrays starts, and which transfers are of arrays |
//! | It registers every array, even one that moves once | [`postponed`] | Pinning can wait for a second pass |
//! | Unclosed plans leave arrays registered | [`registrations`] | A pinned range may have the wrong pages |
//! | Closing a plan unregisters other plans' arrays | [`claims`] | One thread may pin what another is copying |
//!
//! TornadoVM also makes a few calls that the drivers forbid, such as a launch with no dimensions.
//! The libraries translate those with the rest of Java's arguments.

#![forbid(unsafe_code)]

pub mod arrays;
pub mod atomics;
pub mod claims;
pub mod constants;
pub mod context_block;
pub mod declarations;
pub mod mapping;
mod mentions;
pub mod opencl_c;
pub mod postponed;
pub mod ptx;
pub mod ptx_outline;
pub mod registrations;
pub mod resumption;
mod usage;

pub use mentions::{may_print, strides};
pub use usage::Usage;
