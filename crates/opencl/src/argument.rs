//! Kernel arguments, as callers give them and as a kernel remembers them.

use std::sync::{Arc, Weak};

use support::{Error, Result};

use crate::Buffer;

pub enum Argument<'a> {
    /// A value, which for a buffer parameter is the buffer's id or 0.
    Bytes(&'a [u8]),
    /// Local memory of this size. With the size of a pointer, also a null buffer.
    Local(usize),
}

impl Argument<'_> {
    pub(crate) fn size(&self) -> usize {
        match *self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Local(size) => size,
        }
    }
}

/// What a parameter was last set to.
#[derive(Default)]
pub(crate) enum Bound {
    #[default]
    Nothing,
    Value(Vec<u8>),
    Local(usize),
    /// Weak, so that releasing a buffer frees its memory although a kernel was once given it.
    Buffer(Weak<Buffer>),
    Refused(Error),
}

impl Bound {
    pub fn new(argument: &Argument<'_>, buffer: Option<&Arc<Buffer>>) -> Self {
        match (argument, buffer) {
            (_, Some(buffer)) => Self::Buffer(Arc::downgrade(buffer)),
            (Argument::Bytes(bytes), None) => Self::Value(bytes.to_vec()),
            (Argument::Local(size), None) => Self::Local(*size),
        }
    }

    /// Whether setting `argument`, which names `buffer` if any, would change nothing.
    pub fn is(&self, argument: &Argument<'_>, buffer: Option<&Arc<Buffer>>) -> bool {
        match (self, argument, buffer) {
            (Self::Buffer(old), _, Some(new)) => old.as_ptr() == Arc::as_ptr(new),
            (Self::Value(old), Argument::Bytes(new), None) => old == new,
            (Self::Local(old), Argument::Local(new), None) => old == new,
            _ => false,
        }
    }

    /// The buffer that a launch would be given, or why there can be no launch.
    pub fn buffer(&self) -> Result<Option<Arc<Buffer>>> {
        match self {
            Self::Nothing | Self::Value(_) | Self::Local(_) => Ok(None),
            Self::Buffer(buffer) => match buffer.upgrade() {
                None => Err(Error::argument("one of its buffers has been released")),
                live => Ok(live),
            },
            Self::Refused(error) => Err(error.clone()),
        }
    }
}
