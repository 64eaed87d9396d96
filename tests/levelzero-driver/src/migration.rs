//! One page that is "on the device", where Intel's driver keeps shared memory on a discrete GPU:
//! the host faults on it, and a SIGSEGV handler brings it back.

use std::ffi::{c_int, c_void};
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use libc::{PROT_NONE, PROT_READ, PROT_WRITE, mprotect, sigaction, siginfo_t};

type Handler = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// The largest page size in use, and the slack that every allocation has.
const PAGE: usize = 64 << 10;

static AWAY: AtomicUsize = AtomicUsize::new(0);
static PREVIOUS_HANDLER: AtomicUsize = AtomicUsize::new(0);

/// Stands in front of a JVM's handler, and replaces the one that OpenCL's compiler sets in `start`.
pub fn handle_faults_after<T>(start: impl FnOnce() -> T) -> T {
    // SAFETY: all zeros is a valid action, and the previous handler is known before ours can run.
    unsafe {
        let mut action: sigaction = mem::zeroed();
        sigaction(libc::SIGSEGV, std::ptr::null(), &mut action);
        assert_ne!(action.sa_flags & libc::SA_SIGINFO, 0);
        PREVIOUS_HANDLER.store(action.sa_sigaction, SeqCst);
        let started = start();
        action.sa_sigaction = bring_back as Handler as usize;
        sigaction(libc::SIGSEGV, &action, std::ptr::null_mut());
        started
    }
}

unsafe extern "C" fn bring_back(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let page = AWAY.load(SeqCst);
    // SAFETY: the arguments are the kernel's, the page is ours, and the handler has that type.
    unsafe {
        if page != 0 && (page..page + PAGE).contains(&((*info).si_addr() as usize)) {
            mprotect(page as *mut c_void, PAGE, PROT_READ | PROT_WRITE);
        } else {
            mem::transmute::<usize, Handler>(PREVIOUS_HANDLER.load(SeqCst))(signal, info, context);
        }
    }
}

/// # Safety
/// `address` must be the start of an allocation that is aligned to 64 KiB.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_tornadonative_levelzero_TestDriver_moveToDevice(
    _: *mut c_void,
    _: *mut c_void,
    address: usize,
) {
    AWAY.store(address, SeqCst);
    // SAFETY: the caller's promise.
    assert_eq!(unsafe { mprotect(address as *mut c_void, PAGE, PROT_NONE) }, 0);
}
