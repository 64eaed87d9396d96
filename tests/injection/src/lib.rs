//! Fails a test driver's n-th call, whichever function that is. Each driver asks [`due`] on every
//! call, and exports the natives of `tornadonative.testkit.faults.Injection`.
//!
//! A failed call does nothing, so a failed wait leaves its work running. Only a release still takes
//! effect, so that any object that remains is the library's leak.

mod thread_name;

use std::sync::atomic::{AtomicI32, AtomicU64, Ordering::SeqCst};

use jni::EnvUnowned;
use jni::errors::ThrowRuntimeExAndDefault;
use jni::objects::{JClass, JString};
use parking_lot::Mutex;

/// Calls to come, up to and including the one that fails. 0 if none is to.
static COUNTDOWN: AtomicU64 = AtomicU64::new(0);
static STATUS: AtomicI32 = AtomicI32::new(0);
static FAILED: Mutex<String> = Mutex::new(String::new());

thread_local! {
    static IS_SUBMITTER: bool = thread_name::current() == "tornado-submit";
}

/// The name that a call of `function` also goes by, if the library's submitting thread makes it.
pub fn deferred_name(function: &str) -> Option<String> {
    IS_SUBMITTER.with(|&it| it).then(|| format!("deferred {function}"))
}

/// Counts a call, and gives the status with which it must fail, if any.
pub fn due(function: &str) -> Option<i32> {
    if COUNTDOWN.load(SeqCst) == 0 {
        return None;
    }
    let mut failed = FAILED.lock();
    if COUNTDOWN.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)) != Ok(1) {
        return None;
    }
    *failed = deferred_name(function).unwrap_or_else(|| function.into());
    Some(STATUS.load(SeqCst))
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_testkit_faults_Injection_arm(
    _: EnvUnowned,
    _: JClass,
    call: i32,
    status: i32,
) {
    STATUS.store(status, SeqCst);
    COUNTDOWN.store(call as u64, SeqCst);
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_testkit_faults_Injection_disarm<'call>(
    mut env: EnvUnowned<'call>,
    _: JClass<'call>,
) -> JString<'call> {
    COUNTDOWN.store(0, SeqCst);
    let failed = std::mem::take(&mut *FAILED.lock());
    env.with_env(|env| env.new_string(failed)).resolve::<ThrowRuntimeExAndDefault>()
}
