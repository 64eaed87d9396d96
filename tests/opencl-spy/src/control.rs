//! The natives of `tornadonative.opencl.Spy`, where each is described.

use jni::EnvUnowned;
use jni::errors::{Result, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JClass, JString};
use jni::sys::{JNI_ABORT, JNIEnv, jbyteArray, jclass, jint, jlong};

use crate::{context, devices, gate, memory, record};

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_count<'call>(
    mut env: EnvUnowned<'call>,
    _: JClass<'call>,
    prefix: JString<'call>,
) -> jlong {
    env.with_env(|env| -> Result<_> { Ok(record::total(&prefix.try_to_string(env)?) as jlong) })
        .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_failNext<'call>(
    mut env: EnvUnowned<'call>,
    _: JClass<'call>,
    prefix: JString<'call>,
    status: jint,
) {
    env.with_env(|env| -> Result<_> {
        record::fail_next(prefix.try_to_string(env)?, status);
        Ok(())
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_answer<'call>(
    mut env: EnvUnowned<'call>,
    _: JClass<'call>,
    device_index: jint,
    query: jint,
    answer: JByteArray<'call>,
) {
    env.with_env(|env| -> Result<_> {
        let question = (device_index as usize, query as u32);
        devices::set_answer(question, env.convert_byte_array(&answer)?);
        Ok(())
    })
    .resolve::<ThrowRuntimeExAndDefault>()
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_addEmptyPlatform(_: *mut JNIEnv, _: jclass) {
    devices::add_empty_platform();
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_liveObjects(_: *mut JNIEnv, _: jclass) -> jlong {
    record::live()
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_complain(_: *mut JNIEnv, _: jclass) {
    context::complain();
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_namePlatformsNvidia(_: *mut JNIEnv, _: jclass) {
    devices::name_platforms_nvidia();
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_holdNextKernel(_: *mut JNIEnv, _: jclass) {
    gate::hold_next_kernel();
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_releaseKernel(_: *mut JNIEnv, _: jclass) {
    gate::open();
}

#[unsafe(no_mangle)]
extern "system" fn Java_tornadonative_opencl_Spy_peakPinnedBytes(
    _: *mut JNIEnv,
    _: jclass,
) -> jlong {
    memory::peak_pinned_bytes() as jlong
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Java_tornadonative_opencl_Spy_drawJniWarning(
    env: *mut JNIEnv,
    _: jclass,
    array: jbyteArray,
) {
    // SAFETY: the JVM passes its own environment and the test a real array. HotSpot only warns of
    // the call inside the critical region, and that warning is what the test wants.
    unsafe {
        let jni = &(**env).v1_2;
        let elements = (jni.GetPrimitiveArrayCritical)(env, array, std::ptr::null_mut());
        (jni.GetArrayLength)(env, array);
        (jni.ReleasePrimitiveArrayCritical)(env, array, elements, JNI_ABORT);
    }
}
