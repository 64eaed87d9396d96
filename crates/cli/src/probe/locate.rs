//! Which file the system's loader took for a library's name.

pub const CXX_LIBRARY: &str = "libstdc++.so.6";

/// The file behind `name`, which must have been opened. Falls back on the name itself.
pub fn file_of(name: &str) -> String {
    loaded_file(name).unwrap_or_else(|| name.into())
}

pub fn loaded_cxx_library() -> Option<String> {
    loaded_file(CXX_LIBRARY)
}

#[cfg(target_os = "linux")]
fn loaded_file(name: &str) -> Option<String> {
    use std::ffi::{CStr, CString, c_char};

    /// The start of `struct link_map`.
    #[repr(C)]
    struct LinkMap {
        _base: usize,
        file: *const c_char,
    }

    let name = CString::new(name).ok()?;
    let mut map: *const LinkMap = std::ptr::null();
    // SAFETY: `RTLD_NOLOAD` runs no code. The handle is never closed, so the map that `dlinfo`
    // stores, and the C string in it, stay valid.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let found = !handle.is_null()
            && libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) == 0;
        found.then(|| CStr::from_ptr((*map).file).to_string_lossy().into_owned())
    }
}

#[cfg(windows)]
fn loaded_file(name: &str) -> Option<String> {
    unsafe extern "system" {
        fn GetModuleHandleW(name: *const u16) -> isize;
        fn GetModuleFileNameW(module: isize, file: *mut u16, room: u32) -> u32;
    }

    let name: Vec<u16> = name.encode_utf16().chain([0]).collect();
    let mut file = vec![0; 32_768];
    // SAFETY: the name ends in NUL, and `file` has the room that is stated.
    let length = unsafe {
        match GetModuleHandleW(name.as_ptr()) {
            0 => 0,
            module => GetModuleFileNameW(module, file.as_mut_ptr(), file.len() as u32),
        }
    };
    (length > 0).then(|| String::from_utf16_lossy(&file[..length as usize]))
}

/// macOS has only the OpenCL framework, which is opened by its full path.
#[cfg(not(any(target_os = "linux", windows)))]
fn loaded_file(_: &str) -> Option<String> {
    None
}
