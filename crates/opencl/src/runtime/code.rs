//! What a program is made from, and whether the kernel cache may serve its build.

use std::env;
use std::ffi::CStr;

use cache::{Key, Recipe, Sibling, inputs};
use opencl3::device::{
    CL_DEVICE_EXTENSIONS, CL_DEVICE_NAME, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
    CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_VENDOR_ID, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
};
use opencl3::platform::platform::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use support::Result;
use tornado::{constants, declarations, opencl_c};

use crate::driver::{Device, DriverContext, DriverProgram};

/// The vector width is here because virtual machines give one name to CPUs with different features.
const DEVICE_FACTS: [u32; 7] = [
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR_ID,
    CL_DEVICE_VERSION,
    CL_DRIVER_VERSION,
    CL_DEVICE_OPENCL_C_VERSION,
    CL_DEVICE_EXTENSIONS,
    CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,
];

/// How the names of the variables begin that PoCL, Intel's CPU runtime, Mesa, AMD's driver and
/// Oclgrind read.
const DRIVER_VARIABLES: [&str; 6] =
    ["POCL_", "CL_CONFIG_", "RUSTICL_", "CLC_", "AMD_OCL_", "OCLGRIND_"];

/// The variables whose value a driver adds to the options of every build.
const OPTION_VARIABLES: [&str; 6] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "AMD_OCL_LINK_OPTIONS",
    "AMD_OCL_LINK_OPTIONS_APPEND",
    "OCLGRIND_BUILD_OPTIONS",
];

pub(crate) enum Code {
    Source(Vec<u8>),
    Spirv(Vec<u8>),
}

impl Code {
    pub fn new_program(&self, context: &DriverContext) -> Result<DriverProgram> {
        match self {
            Self::Source(source) => DriverProgram::from_source(context, source),
            Self::Spirv(module) => DriverProgram::from_il(context, module),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Source(source) => str::from_utf8(source).ok(),
            Self::Spirv(_) => None,
        }
    }

    /// The same source with its declarations in one order. `None` if that might change its meaning.
    pub fn sorted_text(&self, options: &CStr) -> Option<String> {
        declarations::sorted_opencl_c(self.text()?, &all_options(options))
    }

    /// `None` if no key can cover all that the build reads.
    pub fn key(&self, device: &Device, options: &CStr) -> Option<Key> {
        let all_options = all_options(options);
        if !inputs::are_self_contained(all_options.as_bytes()) || inputs::intel::uses_files() {
            return None;
        }
        let sorted = self.sorted_text(options);
        let (form, bytes) = match self {
            Self::Source(source) if !inputs::is_self_contained(source) => return None,
            Self::Source(source) => {
                ("source", sorted.as_ref().map_or(&source[..], String::as_bytes))
            }
            Self::Spirv(module) => ("SPIR-V", &module[..]),
        };
        let mut recipe = Recipe::new("opencl").with(form).with(bytes).with(options.to_bytes());
        for question in [CL_PLATFORM_NAME, CL_PLATFORM_VERSION] {
            recipe = recipe.with(device.platform().info(question).ok()?.0);
        }
        for question in DEVICE_FACTS {
            recipe = recipe.with(device.optional_info(question).ok()?.0);
        }
        let matters = |name: &str| {
            DRIVER_VARIABLES.iter().any(|it| name.starts_with(it)) || inputs::intel::reads(name)
        };
        Some(recipe.with_variables(matters).key())
    }

    pub fn as_sibling(&self, device: &Device, options: &CStr) -> Option<Sibling> {
        let (Self::Source(source), true) = (self, cache::is_on()) else { return None };
        // A warning, such as one of an overflow, may depend on a constant.
        if all_options(options).contains("-Werror") {
            return None;
        }
        let constants::Parts { rest, constants } = constants::take_apart(source)?;
        Some(Sibling { family: Self::Source(rest.into()).key(device, options)?, constants })
    }

    /// Whether one built program can serve several users, none of whom can tell.
    pub fn is_stateless(&self, options: &CStr) -> bool {
        self.text().is_some_and(|text| opencl_c::has_no_variables(text, &all_options(options)))
    }
}

/// The caller's options, and those that the environment adds.
fn all_options(given: &CStr) -> String {
    let added = OPTION_VARIABLES.iter().chain(&inputs::intel::OPTION_VARIABLES);
    let added = added.filter_map(env::var_os);
    added.fold(given.to_string_lossy().into(), |all, it| format!("{all} {}", it.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_with_a_lasting_variable_is_not_sorted() {
        let sorted = |before: &str| {
            let source = format!("{before}\nkernel void k()\n{{\nint i_2, i_1;\n}}\n");
            Code::Source(source.into_bytes()).sorted_text(c"-cl-std=CL2.0")
        };
        assert!(sorted("").is_some_and(|text| text.contains("i_1, i_2")));
        assert_eq!(sorted("global int count = 0;"), None);
    }
}
