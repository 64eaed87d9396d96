//! The JVM's side of the trace and the summary: their start and end, and the native calls.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jni::objects::{JObject, JString};
use jni::{Env, jni_sig, jni_str, sys};
use observe::{Library, Nanos, trace};
use once_cell::sync::OnceCell;
use parking_lot::RwLock;
use support::Error;

use crate::Java;
use crate::jvmti::{Jvmti, Method};

/// Where the first of our libraries to load leaves the trace's time 0 for the others.
const ORIGIN_PROPERTY: &str = "tornado.native.trace.origin";

static JVMTI: OnceCell<Jvmti> = OnceCell::new();

/// # Safety
/// `vm` must be the JVM of `java`.
pub unsafe fn start(vm: *mut sys::JavaVM, java: &Java<'_>, library: &'static Library) {
    if !observe::is_wanted() || JVMTI.get().is_some() {
        return;
    }
    // SAFETY: passed on to the caller.
    let Some(jvmti) = unsafe { Jvmti::of(vm) }.filter(|it| it.on_exit(finish).is_some()) else {
        return log::warn!("this JVM has no JVMTI, so there will be no trace and no summary");
    };
    JVMTI.get_or_init(|| jvmti);
    observe::start(library, java.optionally(origin).flatten().unwrap_or_else(SystemTime::now));
}

fn origin(env: &mut Env<'_>) -> jni::errors::Result<Option<SystemTime>> {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
    let name = JObject::from(env.new_string(ORIGIN_PROPERTY)?);
    let value = JObject::from(env.new_string(now.to_string())?);
    let (system, signature) = (jni_str!("java/lang/System"), jni_sig!("()Ljava/util/Properties;"));
    let properties =
        env.call_static_method(system, jni_str!("getProperties"), signature, &[])?.l()?;
    let signature = jni_sig!("(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;");
    let arguments = [(&name).into(), (&value).into()];
    let earlier =
        env.call_method(properties, jni_str!("putIfAbsent"), signature, &arguments)?.l()?;
    let micros = match earlier.is_null() {
        true => Some(now),
        false => env.cast_local::<JString>(earlier)?.try_to_string(env)?.parse().ok(),
    };
    Ok(micros.map(|it| UNIX_EPOCH + Duration::from_micros(it)))
}

extern "system" fn finish(_: Jvmti, _: *mut sys::JNIEnv) {
    let _ = catch_unwind(observe::finish);
}

/// A native call that is on its way into the trace.
pub struct TracedCall {
    thread: u64,
    name: Arc<str>,
    start: Nanos,
}

impl TracedCall {
    #[cold]
    #[inline(never)]
    pub fn begin(java: &Java<'_>) -> Option<Self> {
        let begin = || {
            let jvmti = *JVMTI.get()?;
            let (thread, name) = (thread_id(jvmti, java)?, native_name(jvmti, java)?);
            Some(Self { thread, name, start: observe::now() })
        };
        catch_unwind(AssertUnwindSafe(begin)).ok()?
    }

    #[cold]
    #[inline(never)]
    pub fn end(self, failure: Option<&Error>) {
        let span = self.start..observe::now();
        let _ = catch_unwind(|| trace::native_call(self.thread, &self.name, span, failure));
    }
}

fn native_name(jvmti: Jvmti, java: &Java<'_>) -> Option<Arc<str>> {
    static NAMES: RwLock<BTreeMap<Method, Arc<str>>> = RwLock::new(BTreeMap::new());
    let method = jvmti.running_method()?;
    if let Some(name) = NAMES.read().get(&method) {
        return Some(name.clone());
    }
    let name: Arc<str> = jvmti.name_of(java, method)?.into();
    NAMES.write().insert(method, name.clone());
    Some(name)
}

/// Java's id of the current thread, whose row gets its name the first time.
fn thread_id(jvmti: Jvmti, java: &Java<'_>) -> Option<u64> {
    if let id @ 1.. = jvmti.thread_word()? {
        return Some(id as u64);
    }
    let (id, name) = java.optionally(|env| {
        let (class, signature) = (jni_str!("java/lang/Thread"), jni_sig!("()Ljava/lang/Thread;"));
        let thread =
            env.call_static_method(class, jni_str!("currentThread"), signature, &[])?.l()?;
        let id = env.call_method(&thread, jni_str!("getId"), jni_sig!("()J"), &[])?.j()?;
        let signature = jni_sig!("()Ljava/lang/String;");
        let name = env.call_method(&thread, jni_str!("getName"), signature, &[])?.l()?;
        Ok((id as u64, env.cast_local::<JString>(name)?.try_to_string(env)?))
    })?;
    trace::name_thread(id, if name.is_empty() { "unnamed" } else { &name });
    jvmti.set_thread_word(id as usize);
    Some(id)
}
