//! The `Ze...Descriptor` classes. Their `stype` is not read: Java leaves some of them 0.

use std::ffi::CString;

use bridge::{Call, Java, Throws};
use levelzero::descriptor::*;
use support::{Error, Result};

use crate::classes::*;
use crate::handles::NULL;
use crate::results::unsigned;

/// The extension that an allocation's `pNext` leads to.
fn limits(next: i64) -> Result<Option<RelaxedLimits>> {
    if next == NULL || next == 0 {
        return Ok(None);
    }
    let found = usize::try_from(next).ok().and_then(RelaxedLimits::at);
    found.map(Some).ok_or_else(|| {
        Error::argument("pNext is not a materialized ZeRelaxedAllocationLimitsExpDescriptor")
    })
}

/// levelzero-jni has no extension for any other descriptor.
fn no_extension(next: i64) -> Result<()> {
    match next {
        NULL | 0 => Ok(()),
        _ => Err(Error::argument("pNext is set, but this descriptor takes no extension")),
    }
}

impl<'c> ZeRelaxedAllocationLimitsExpDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<RelaxedLimits> {
        no_extension(self.pNext(java)?.get())?;
        Ok(RelaxedLimits { flags: unsigned("flags", self.flags(java)?.get())? })
    }
}

impl<'c> ZeContextDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<ContextOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(ContextOptions { flags: unsigned("flags", self.flags(java)?.get())? })
    }
}

impl<'c> ZeCommandQueueDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<QueueOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(QueueOptions {
            ordinal: unsigned("ordinal", self.ordinal(java)?.get())?,
            index: unsigned("index", self.index(java)?.get())?,
            flags: unsigned("flags", self.flags(java)?.get())?,
            mode: unsigned("mode", self.mode(java)?.get())?,
            priority: unsigned("priority", self.priority(java)?.get())?,
        })
    }
}

impl<'c> ZeCommandListDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<ListOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(ListOptions {
            ordinal: unsigned("ordinal", self.commandQueueGroupOrdinal(java)?.get())?,
            flags: unsigned("flags", self.flags(java)?.get())?,
        })
    }
}

impl<'c> ZeFenceDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<FenceOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(FenceOptions { flags: unsigned("flags", self.flags(java)?.get())? })
    }
}

impl<'c> ZeEventPoolDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<PoolOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(PoolOptions {
            flags: unsigned("flags", self.flags(java)?.get())?,
            count: unsigned("count", self.count(java)?.get())?,
        })
    }
}

impl<'c> ZeEventDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<EventOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(EventOptions {
            index: unsigned("index", self.index(java)?.get())?,
            signal: unsigned("signal", self.signal(java)?.get())?,
            wait: unsigned("wait", self.wait(java)?.get())?,
        })
    }
}

impl<'c> ZeDeviceMemAllocDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<DeviceMemoryOptions> {
        Ok(DeviceMemoryOptions {
            flags: unsigned("flags", self.flags(java)?.get())?,
            ordinal: unsigned("ordinal", self.ordinal(java)?.get())?,
            limits: limits(self.pNext(java)?.get())?,
        })
    }
}

impl<'c> ZeHostMemAllocDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<HostMemoryOptions> {
        Ok(HostMemoryOptions {
            flags: unsigned("flags", self.flags(java)?.get())?,
            limits: limits(self.pNext(java)?.get())?,
        })
    }
}

impl<'c> ZeModuleDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<ModuleOptions> {
        no_extension(self.pNext(java)?.get())?;
        let flags = self.pBuildFlags(java)?.get();
        let build_flags = if flags.is_null() {
            CString::default()
        } else {
            java.c_string("the build flags", flags)?
        };
        Ok(ModuleOptions { format: unsigned("format", self.format(java)?.get())?, build_flags })
    }
}

impl<'c> ZeKernelDescriptor<'c> {
    pub fn options(self, java: &Java<'c>) -> Result<KernelOptions> {
        no_extension(self.pNext(java)?.get())?;
        Ok(KernelOptions {
            flags: unsigned("flags", self.flags(java)?.get())?,
            name: java.c_string("the kernel's name", self.kernelName(java)?.get())?,
        })
    }
}

/// Exports `materializeNative_<class>`, which puts the address of a C structure in `selfPtr`.
macro_rules! materialize {
    ($($class:ident)*) => {$(
        const _: () = {
            #[unsafe(export_name = native!(stringify!($class), "_materializeNative_1", stringify!($class)))]
            extern "system" fn export<'c>(call: Call<'c>, this: $class<'c>) {
                call.run(Throws::UNCHECKED, |java| {
                    this.selfPtr(java)?.set(materialize(this.options(java)?) as i64);
                    Ok(())
                })
            }
        };
    )*};
}

materialize! {
    ZeCommandListDescriptor ZeCommandQueueDescriptor ZeContextDescriptor ZeDeviceMemAllocDescriptor
    ZeEventDescriptor ZeEventPoolDescriptor ZeFenceDescriptor ZeHostMemAllocDescriptor
    ZeKernelDescriptor ZeModuleDescriptor ZeRelaxedAllocationLimitsExpDescriptor
}
