//! Uploads, downloads and device copies: their checks, and the route that each takes.

use std::sync::Arc;

use observe::Direction::{Download, Upload, Within};
use observe::Work;
use opencl3::event::{CL_COMMAND_COPY_BUFFER, CL_COMMAND_READ_BUFFER, CL_COMMAND_WRITE_BUFFER};
use support::Result;
use support::host::HostBytes;
use support::settings::{self, Staging};
use support::staging::{Lease, WORTHWHILE_SIZE};

use crate::queue::{Borrows, Command, Purpose, Target};
use crate::region::{Direction, Region};
use crate::status::check;
use crate::{Buffer, Event, Order, Queue};

/// Up to this size, one more copy on the host costs less than a wait for the device.
const SMALL: usize = 64 << 10;

pub struct Transfer<'a> {
    pub buffer: &'a Arc<Buffer>,
    pub offset: usize,
    pub host: &'a dyn HostBytes,
    /// Memory without a fixed address is transferred blocking, whatever this says.
    pub blocking: bool,
}

impl Transfer<'_> {
    fn region(&self, direction: Direction) -> Region<'_> {
        Region { buffer: self.buffer, offset: self.offset, size: self.host.size(), direction }
    }

    fn blocks(&self) -> bool {
        self.blocking || self.host.address().is_none()
    }
}

// A caller whose transfer fails passes the error to `Queue::fail`.
impl Queue {
    pub fn upload(self: &Arc<Self>, transfer: &Transfer<'_>, order: &Order) -> Result<Event> {
        let Transfer { buffer, offset, host, .. } = *transfer;
        self.context().require_same(&buffer.context, "the buffer")?;
        let bytes = buffer.range(offset, host.size())?;
        buffer.overwrite(&bytes, || {
            self.transfer(&[buffer], order, (Upload, bytes.len()), |command| {
                self.send(command, transfer)
            })
        })
    }

    pub fn download(self: &Arc<Self>, transfer: &Transfer<'_>, order: &Order) -> Result<Event> {
        let Transfer { buffer, offset, host, .. } = *transfer;
        self.context().require_same(&buffer.context, "the buffer")?;
        let bytes = buffer.range(offset, host.size())?;
        self.transfer(&[buffer], order, (Download, bytes.len()), |command| {
            buffer.check_readable(&bytes)?;
            self.receive(command, transfer)
        })
    }

    /// Copies `size` bytes between two buffers, and returns when that is done.
    pub fn copy(
        self: &Arc<Self>,
        (source, from): (&Buffer, usize),
        (target, to): (&Buffer, usize),
        size: usize,
    ) -> Result<()> {
        self.context().require_same(&source.context, "the source buffer")?;
        self.context().require_same(&target.context, "the destination buffer")?;
        let (read, written) = (source.range(from, size)?, target.range(to, size)?);
        target.contents.stop_tracking();
        let copy = self.context().api.clEnqueueCopyBuffer()?;
        let step = |Target { queue, count, waits, event }| {
            // SAFETY: both buffers are alive and hold their ranges.
            let status = unsafe {
                copy(queue, source.raw(), target.raw(), from, to, size, count, waits, event)
            };
            check(status, format_args!("clEnqueueCopyBuffer({size} bytes)"))
        };
        let steps = |command: &mut Command<'_>| {
            source.check_readable(&read)?;
            if size == 0 { Ok(()) } else { command.enqueue(Borrows::Nothing, step) }
        };
        let (buffers, order) = ([source, target], Order::default());
        target
            .overwrite(&written, || self.transfer(&buffers, &order, (Within, size), steps)?.wait())
    }

    /// One operation on `buffers`, made of whatever `steps` enqueues.
    fn transfer(
        self: &Arc<Self>,
        buffers: &[&Buffer],
        order: &Order,
        (direction, bytes): (observe::Direction, usize),
        steps: impl FnOnce(&mut Command<'_>) -> Result<()>,
    ) -> Result<Event> {
        let mut command = self.command(order)?;
        buffers.iter().try_for_each(|buffer| self.keep_promises_on(buffer, Purpose::Transfer))?;
        steps(&mut command)?;
        command.report(Work::Transfer { direction, bytes });
        let event = command.into_event(match direction {
            Upload => CL_COMMAND_WRITE_BUFFER,
            Download => CL_COMMAND_READ_BUFFER,
            Within => CL_COMMAND_COPY_BUFFER,
        })?;
        buffers.iter().for_each(|buffer| buffer.uses().note(&event, Purpose::Transfer));
        Ok(event)
    }

    fn receive(&self, command: &mut Command<'_>, transfer: &Transfer<'_>) -> Result<()> {
        let (host, region) = (transfer.host, transfer.region(Direction::Download));
        if host.address().is_some() || !(1..=SMALL).contains(&region.size) {
            return self.move_without_snapshot(command, region, transfer);
        }
        let mut bytes = vec![0; region.size];
        // SAFETY: the vector has the region's size, and outlives the blocking read.
        unsafe {
            command.run(|to| region.copy(to, bytes.as_mut_ptr(), true))?;
            host.copy_from(0, bytes.as_ptr(), region.size)
        }
    }

    fn send(&self, command: &mut Command<'_>, transfer: &Transfer<'_>) -> Result<()> {
        let Transfer { buffer, host, .. } = *transfer;
        let region = transfer.region(Direction::Upload);
        let is_movable = host.address().is_none();
        if !is_movable {
            // The source may be copied at once: by us, and if it is small by NVIDIA's driver too.
            command.wait_for_caller_memory()?;
        }
        if !(1..=SMALL).contains(&region.size) || !(is_movable || command.may_snapshot()) {
            buffer.contents.stop_tracking();
            return self.move_without_snapshot(command, region, transfer);
        }
        let bytes = host.snapshot()?;
        if !transfer.blocks() {
            buffer.contents.stop_tracking();
            return region.upload_snapshot(command, bytes);
        }
        if region.size < buffer.size() {
            buffer.contents.stop_tracking();
        } else if !command.is_literal() && buffer.contents.holds(&bytes) {
            return command.seem_complete();
        }
        buffer.contents.upload(bytes, |mut bytes| {
            if command.is_literal() {
                // SAFETY: the vector has the region's size, and outlives the blocking write.
                return command.run(|to| unsafe { region.copy(to, bytes.as_mut_ptr(), true) });
            }
            region.upload_snapshot(command, bytes)?;
            command.seem_complete()
        })
    }

    fn move_without_snapshot(
        &self,
        command: &mut Command<'_>,
        region: Region<'_>,
        transfer: &Transfer<'_>,
    ) -> Result<()> {
        let (host, member, settings) = (transfer.host, self.member(), settings::get());
        if region.size == 0 {
            // Drivers disagree on whether this is an error.
            return if transfer.blocks() { command.wait_for_earlier() } else { Ok(()) };
        }
        let stages = settings.fast_path
            && (host.address().is_none() || region.size >= WORTHWHILE_SIZE)
            && match settings.staging {
                Staging::Auto => !member.shares_host_memory,
                Staging::Always => true,
                Staging::Never => false,
            };
        let lease = if stages { member.pinned.lease(self.context(), region.size) } else { None };
        match (lease, host.address()) {
            (Some(lease), _) => region.stage(command, lease, host),
            // SAFETY: `HostBytes` keeps a fixed address valid until the transfer is complete.
            (None, Some(address)) => unsafe {
                if transfer.blocking {
                    return command.run(|to| region.copy(to, address, true));
                }
                let borrows = match region.direction {
                    Direction::Upload => Borrows::CallerSource,
                    Direction::Download => Borrows::CallerTarget,
                };
                command.enqueue(borrows, |to| region.copy(to, address, false))
            },
            (None, None) if settings.fast_path && member.shares_host_memory => {
                region.map(command, host)
            }
            (None, None) => region.stage(command, Lease::pageable(region.size), host),
        }
    }
}
