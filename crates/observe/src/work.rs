//! A command for a device, as all three drivers have them.

use crate::Counter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Upload,
    Download,
    /// Both sides are the device's, or both the host's.
    Within,
}

#[derive(Clone, Copy, Debug)]
pub enum Work<Name> {
    Kernel {
        name: Name,
        /// Work-items in each dimension.
        global: [u64; 3],
        /// Work-items in a group, unless the driver chooses.
        local: Option<[u64; 3]>,
    },
    /// A CUDA graph, whose commands cannot be timed one by one.
    Graph {
        name: Name,
    },
    Transfer {
        direction: Direction,
        bytes: usize,
    },
}

impl<Name> Work<Name> {
    /// To be called when the driver has accepted it.
    #[inline]
    pub fn count(&self) {
        match *self {
            Self::Kernel { .. } | Self::Graph { .. } => Counter::Launches.increase(1),
            Self::Transfer { direction: Direction::Upload, bytes } => {
                Counter::UploadedBytes.increase(bytes)
            }
            Self::Transfer { direction: Direction::Download, bytes } => {
                Counter::DownloadedBytes.increase(bytes)
            }
            Self::Transfer { direction: Direction::Within, .. } => return,
        };
    }

    pub fn into_owned(self) -> Work<String>
    where
        Name: Into<String>,
    {
        match self {
            Self::Kernel { name, global, local } => {
                Work::Kernel { name: name.into(), global, local }
            }
            Self::Graph { name } => Work::Graph { name: name.into() },
            Self::Transfer { direction, bytes } => Work::Transfer { direction, bytes },
        }
    }
}

impl Work<String> {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Kernel { name, .. } | Self::Graph { name } => name,
            Self::Transfer { direction, .. } => direction.name(),
        }
    }
}

impl Direction {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Upload => "upload",
            Self::Download => "download",
            Self::Within => "copy",
        }
    }
}
