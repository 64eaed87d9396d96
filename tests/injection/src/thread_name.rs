//! The system's name for this thread. Rust knows only those of threads that this library started.

#[cfg(not(windows))]
pub fn current() -> String {
    std::fs::read_to_string("/proc/thread-self/comm").unwrap_or_default().trim_end().into()
}

#[cfg(windows)]
pub fn current() -> String {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetCurrentThread() -> usize;
        fn GetThreadDescription(thread: usize, name: *mut *mut u16) -> i32;
        fn LocalFree(memory: *mut u16) -> usize;
    }
    let mut name = std::ptr::null_mut();
    // SAFETY: success gives a string that ends in a zero, and is ours to free.
    unsafe {
        if GetThreadDescription(GetCurrentThread(), &mut name) < 0 {
            return String::new();
        }
        let units: Vec<u16> = (0..).map(|at| *name.add(at)).take_while(|&unit| unit != 0).collect();
        LocalFree(name);
        String::from_utf16_lossy(&units)
    }
}
