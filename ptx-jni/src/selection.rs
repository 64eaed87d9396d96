//! The contexts' handles, and which context serves the natives that name none.
//!
//! That is the one that the Java thread last created, set or allocated in, or else the oldest. The
//! driver keeps such a choice for each system thread, which a virtual thread may leave at any time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use bridge::{Handle, Java, Table};
use cuda::Context;
use jni::objects::{Global, JObject};
use jni::{Env, jni_sig, jni_str};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use support::{Error, Result};

/// TornadoVM destroys its contexts from a shutdown hook while other threads may still work. So a
/// destroyed context lives on, and its handle with it, until its last child is released.
pub struct Slot {
    owner: Mutex<Option<Arc<Context>>>,
    context: Weak<Context>,
}

/// Slots are never freed, so they stay in the order of their creation.
static CONTEXTS: Table<Slot> = Table::new("CUDA context", 1);
/// Until there is a choice, no thread's needs recording.
static SEVERAL_CONTEXTS: AtomicBool = AtomicBool::new(false);

pub fn add(java: &Java<'_>, context: Arc<Context>) -> Result<Handle<Slot>> {
    let slot = Slot { context: Arc::downgrade(&context), owner: Mutex::new(Some(context)) };
    let handle = CONTEXTS.insert(slot)?;
    if CONTEXTS.find(|_| true).is_some_and(|first| first.raw() != handle.raw()) {
        SEVERAL_CONTEXTS.store(true, Ordering::Release);
    }
    select(java, handle).map(|_| handle)
}

pub fn destroy(handle: Handle<Slot>) -> Result<()> {
    let owner = CONTEXTS.get(handle)?.owner.lock().take();
    match owner {
        Some(context) => context.retire(),
        None => bridge::second_release("CUDA context"),
    }
    Ok(())
}

/// Fails for what never was a context's handle.
pub fn validate(handle: Handle<Slot>) -> Result<()> {
    CONTEXTS.get(handle).map(drop)
}

pub fn get(handle: Handle<Slot>) -> Result<Arc<Context>> {
    CONTEXTS.get(handle)?.context.upgrade().ok_or_else(|| {
        Error::argument(format_args!("CUDA context {:#x} has been released", handle.raw()))
    })
}

/// Like [`get`], and makes the context this thread's.
pub fn select(java: &Java<'_>, handle: Handle<Slot>) -> Result<Arc<Context>> {
    let context = get(handle)?;
    if SEVERAL_CONTEXTS.load(Ordering::Acquire) {
        java.with_env(|env| {
            let boxed = env.new_object(
                jni_str!("java/lang/Long"),
                jni_sig!("(J)V"),
                &[handle.raw().into()],
            )?;
            let (choices, signature) = (choices(env)?, jni_sig!("(Ljava/lang/Object;)V"));
            env.call_method(choices, jni_str!("set"), signature, &[(&boxed).into()]).map(drop)
        })?;
    }
    Ok(context)
}

pub fn current(java: &Java<'_>) -> Result<Arc<Context>> {
    let chosen =
        if SEVERAL_CONTEXTS.load(Ordering::Acquire) { java.with_env(choice)? } else { None };
    let oldest = || CONTEXTS.find(|slot| slot.context.strong_count() > 0);
    get(chosen.or_else(oldest).ok_or_else(|| Error::unavailable("there is no CUDA context"))?)
}

fn choice(env: &mut Env<'_>) -> jni::errors::Result<Option<Handle<Slot>>> {
    let choices = choices(env)?;
    let boxed = env.call_method(choices, jni_str!("get"), jni_sig!("()Ljava/lang/Object;"), &[])?;
    let boxed = boxed.l()?;
    if boxed.is_null() {
        return Ok(None);
    }
    let raw = env.call_method(&boxed, jni_str!("longValue"), jni_sig!("()J"), &[])?.j()?;
    Ok(Some(Handle::from_raw(raw)))
}

/// A `ThreadLocal<Long>`.
fn choices(env: &mut Env<'_>) -> jni::errors::Result<&'static Global<JObject<'static>>> {
    static CHOICES: OnceCell<Global<JObject<'static>>> = OnceCell::new();
    CHOICES.get_or_try_init(|| {
        let choices = env.new_object(jni_str!("java/lang/ThreadLocal"), jni_sig!("()V"), &[])?;
        env.new_global_ref(choices)
    })
}
