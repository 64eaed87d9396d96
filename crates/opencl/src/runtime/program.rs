//! Programs: creating, building and asking about them.

use std::ffi::CStr;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use cache::Background;
use opencl3::program::{
    CL_BUILD_ERROR, CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG,
    CL_PROGRAM_BUILD_STATUS, CL_PROGRAM_DEVICES, CL_PROGRAM_IL, CL_PROGRAM_NUM_DEVICES,
    CL_PROGRAM_SOURCE,
};
use parking_lot::{Mutex, MutexGuard};
use support::{Error, Result, logging};
use tornado::opencl_c::Proof;
use tornado::{Usage, constants};

use super::code::Code;
use super::context::Context;
use super::executable::{Executable, Request};
use crate::driver::status::{self, CL_INVALID_OPERATION, CL_INVALID_PROGRAM_EXECUTABLE};
use crate::driver::{Device, DriverKernel, DriverProgram, Info, Qualifiers};

/// How the last build went.
enum Build {
    None,
    Succeeded(Proof),
    Failed { summary: String },
}

pub struct Program {
    /// Locked for the whole of a build.
    state: Mutex<State>,
    background: Background,
    /// The device of a build that may have gone to the background.
    first_device: OnceLock<&'static Device>,
    context: Arc<Context>,
    /// `None` if the caller gave a binary.
    code: Option<Code>,
    pub(crate) may_print: bool,
    /// Each kernel holds a clone.
    attachment: Arc<()>,
}

struct State {
    /// Made from what the caller gave. It stays unbuilt if the cache has served the build.
    own: Arc<DriverProgram>,
    /// The result of a build that went through the cache. Other programs may share it.
    cached: Option<Arc<Executable>>,
    build: Build,
}

/// A new kernel of the driver's, with what its program knows of the parameters.
pub(crate) struct NewKernel {
    pub raw: DriverKernel,
    pub usage: Vec<Usage>,
    /// Empty if the driver is to be asked.
    pub qualifiers: Vec<Qualifiers>,
    pub attachment: Arc<()>,
}

impl Program {
    pub fn from_source(context: &Arc<Context>, source: &[u8]) -> Result<Self> {
        Self::from_code(context, Code::Source(source.into()))
    }

    pub fn from_binary(context: &Arc<Context>, device: &Device, binary: &[u8]) -> Result<Self> {
        context.position(device)?;
        Ok(Self::new(context, DriverProgram::from_binary(&context.driver, device, binary)?, None))
    }

    /// Fails with the kind `Unavailable` if no device of the context takes SPIR-V.
    pub fn from_il(context: &Arc<Context>, module: &[u8]) -> Result<Self> {
        let takers: Vec<_> = context.devices().map(Device::takes_il).collect::<Result<_>>()?;
        if !takers.contains(&true) {
            let devices: Vec<_> = context.devices().map(Device::description).collect();
            let message = format_args!("SPIR-V is not supported by {}", devices.join(" or "));
            return Err(Error::unavailable(message).with_status(CL_INVALID_OPERATION));
        }
        let program = Self::from_code(context, Code::Spirv(module.into()))?;
        context.runs_spirv.store(true, Relaxed);
        Ok(program)
    }

    fn from_code(context: &Arc<Context>, code: Code) -> Result<Self> {
        Ok(Self::new(context, code.new_program(&context.driver)?, Some(code)))
    }

    pub fn strides(&self) -> bool {
        matches!(&self.code, Some(Code::Source(code) | Code::Spirv(code)) if tornado::strides(code))
    }

    fn new(context: &Arc<Context>, own: DriverProgram, code: Option<Code>) -> Self {
        let state = Mutex::new(State { own: own.into(), cached: None, build: Build::None });
        let may_print = matches!(&code, Some(Code::Source(source)) if tornado::may_print(source));
        let (context, background) = (context.clone(), Background::default());
        Self {
            state,
            background,
            first_device: OnceLock::new(),
            context,
            code,
            may_print,
            attachment: Arc::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.wait_for_build();
        self.state.lock()
    }

    pub fn wait_for_build(&self) {
        self.background.wait();
    }

    /// Whether a build in the background is going to give this kernel.
    pub(crate) fn will_have(&self, name: &CStr) -> bool {
        let Some(Code::Source(source)) = &self.code else { return false };
        self.background.is_pending() && constants::defines_kernel(source, &name.to_string_lossy())
    }

    pub fn is_spirv(&self) -> bool {
        matches!(self.code, Some(Code::Spirv(_)))
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// Builds for `devices`, or for all if there are none. The inner error is the driver's
    /// refusal, which has been logged with the compiler's whole output.
    pub fn build(&self, devices: &[&'static Device], options: &CStr) -> Result<Result<()>> {
        self.wait_for_build();
        self.build_here(devices, options)
    }

    /// Like [`Self::build`], but a first build that is sure to succeed goes on in the background
    /// if it `may_go_on`.
    pub fn begin_build(
        self: &Arc<Self>,
        devices: &[&'static Device],
        options: &CStr,
        may_go_on: impl FnOnce() -> bool,
    ) -> Result<()> {
        let is_first = matches!(self.state().build, Build::None);
        let sibling = match (is_first, devices, &self.code) {
            (true, &[device], Some(code)) if self.context.position(device).is_ok() => {
                code.as_sibling(device, options).map(|sibling| (sibling, device))
            }
            _ => None,
        };
        let Some((sibling, device)) = sibling else {
            return self.build(devices, options).map(drop);
        };
        self.first_device.get_or_init(|| device);
        let (program, kept_options) = (self.clone(), options.to_owned());
        let build = move || {
            let outcome = program.build_here(&[device], &kept_options);
            matches!(outcome.inspect_err(|error| log::error!("{error}")), Ok(Ok(())))
        };
        if !self.background.start(&sibling, may_go_on, build) {
            sibling.note_build(self.build(devices, options)?.is_ok());
        }
        Ok(())
    }

    fn build_here(&self, devices: &[&'static Device], options: &CStr) -> Result<Result<()>> {
        devices.iter().try_for_each(|device| self.context.position(device).map(drop))?;
        let targets =
            if devices.is_empty() { self.context.devices().collect() } else { devices.to_vec() };
        let state = &mut *self.state.lock();
        let built = self.build_through_cache(state, &targets, options).unwrap_or_else(|| {
            self.leave_cache(state, &targets, options)?;
            state.own.build(devices, options)
        });
        let Err(error) = built else {
            let source = self.code.as_ref().and_then(Code::text);
            let proof = source.map(|it| Proof::new(it, &options.to_string_lossy()));
            state.build = Build::Succeeded(proof.unwrap_or_default());
            return Ok(Ok(()));
        };
        if error.status().is_none() {
            return Err(error);
        }
        let names: Vec<_> = targets.iter().map(|device| device.description()).collect();
        let logs: Vec<_> = targets.iter().map(|device| state.compiler_log(device)).collect();
        let summary = format!("{error} on {}", names.join(" and "));
        logging::compiler_failure(&summary, &logs.join("\n"));
        state.build = Build::Failed { summary };
        Ok(Err(error))
    }

    /// `None` unless this is the program's first build, is for one device, and has a key.
    fn build_through_cache(
        &self,
        state: &mut State,
        targets: &[&'static Device],
        options: &CStr,
    ) -> Option<Result<()>> {
        let (Build::None, &[device], Some(code)) = (&state.build, targets, &self.code) else {
            return None;
        };
        let key = cache::is_on().then(|| code.key(device, options))??;
        let request = Request { context: &self.context, code, device, options };
        Some(request.serve(key, &state.own).map(|executable| state.cached = Some(executable)))
    }

    /// A further build changes the driver's program, so this first gets one that nobody shares.
    fn leave_cache(&self, state: &mut State, targets: &[&Device], options: &CStr) -> Result<()> {
        let (Some(cached), Some(code)) = (&state.cached, &self.code) else { return Ok(()) };
        if Arc::strong_count(&self.attachment) > 1 {
            let call = format_args!("clBuildProgram({options:?})");
            return Err(
                status::error(CL_INVALID_OPERATION, &call).explained("it still has kernels")
            );
        }
        let own = code.new_program(&self.context.driver)?;
        // A build leaves the results for other devices as they are.
        if !targets.iter().any(|target| ptr::eq(*target, cached.device)) {
            own.build(&[cached.device], &cached.options)?;
        }
        (state.own, state.cached) = (own.into(), None);
        Ok(())
    }

    /// After a failed build, the status is `CL_BUILD_ERROR` and the log ends with the reason. A
    /// driver that never reached its compiler reports neither, and Java would go on.
    pub fn build_info(&self, device: &Device, parameter: u32) -> Result<Info> {
        self.context.position(device)?;
        let is_first_device = self.first_device.get().is_some_and(|it| ptr::eq(*it, device));
        if parameter == CL_PROGRAM_BUILD_STATUS && is_first_device && self.background.is_pending() {
            return Ok(CL_BUILD_SUCCESS.to_ne_bytes().into());
        }
        let state = self.state();
        match (parameter, &state.build) {
            (CL_PROGRAM_BUILD_STATUS, Build::Failed { .. }) => {
                Ok(CL_BUILD_ERROR.to_ne_bytes().into())
            }
            (CL_PROGRAM_BUILD_LOG, Build::Failed { summary }) => {
                Ok(Info(format!("{}\n{summary}\0", state.compiler_log(device)).into_bytes()))
            }
            (CL_PROGRAM_BUILD_LOG, _) => {
                Ok(Info(format!("{}\0", state.compiler_log(device)).into_bytes()))
            }
            _ => match state.cached_for(device) {
                Some(cached) => cached.program.build_info(device, parameter),
                None => state.own.build_info(device, parameter),
            },
        }
    }

    pub fn build_log(&self, device: &Device) -> Result<String> {
        Ok(self.build_info(device, CL_PROGRAM_BUILD_LOG)?.text())
    }

    pub fn info(&self, parameter: u32) -> Result<Info> {
        let state = self.state();
        match parameter {
            // A program from a binary has no source, and only the one device.
            CL_PROGRAM_SOURCE | CL_PROGRAM_IL | CL_PROGRAM_NUM_DEVICES | CL_PROGRAM_DEVICES => {
                state.own.info(parameter)
            }
            CL_PROGRAM_BINARY_SIZES if state.cached.is_some() => {
                Ok(Info(state.binaries()?.iter().flat_map(|it| it.len().to_ne_bytes()).collect()))
            }
            _ => state.built().info(parameter),
        }
    }

    /// One binary for each device of the program; empty where it was not built.
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        self.state().binaries()
    }

    pub(crate) fn new_kernel(&self, name: &CStr) -> Result<NewKernel> {
        let state = self.state();
        let raw = state.built().kernel(name).map_err(|it| state.explain_missing_kernel(it))?;
        let name = name.to_string_lossy();
        let usage = match &state.build {
            Build::Succeeded(proof) => proof.parameter_usage(&name).to_vec(),
            _ => Vec::new(),
        };
        let qualifiers = state.cached.as_ref().map_or(Vec::new(), |it| it.noted_qualifiers(&name));
        Ok(NewKernel { raw, usage, qualifiers, attachment: self.attachment.clone() })
    }
}

impl State {
    /// The driver's program that has the kernels.
    fn built(&self) -> &DriverProgram {
        self.cached.as_ref().map_or(&self.own, |cached| &cached.program)
    }

    fn cached_for(&self, device: &Device) -> Option<&Executable> {
        self.cached.as_deref().filter(|cached| ptr::eq(cached.device, device))
    }

    fn compiler_log(&self, device: &Device) -> String {
        let log = self.cached_for(device).map_or_else(|| self.own.log(device), Executable::log);
        log.unwrap_or_else(|error| error.to_string())
    }

    fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        let Some(cached) = &self.cached else { return self.own.binaries() };
        let binary_for = |id| match id == cached.device.id() {
            true => cached.program.only_binary(),
            false => Ok(Vec::new()),
        };
        self.own.device_ids()?.into_iter().map(binary_for).collect()
    }

    /// What to add to the report of a kernel that could not be created.
    fn explain_missing_kernel(&self, error: Error) -> Error {
        if error.status() == Some(CL_INVALID_PROGRAM_EXECUTABLE) {
            let error = error.explained("the program has not been built successfully");
            return match &self.build {
                Build::Failed { summary } => error.explained(summary),
                _ => error,
            };
        }
        match self.built().kernel_names().map(|names| names.join(", ")) {
            Ok(names) if names.is_empty() => error.explained("the program has no kernels"),
            Ok(names) => error.explained(format_args!("the program's kernels are {names}")),
            Err(_) => error,
        }
    }
}
