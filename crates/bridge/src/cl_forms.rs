//! The forms in which the OpenCL backend passes values. The CUDA backend has the same natives.

use jni::objects::{Global, JClass, JMethodID};
use jni::strings::JNIStr;
use jni::{jni_sig, jni_str, sys};
use once_cell::sync::OnceCell;
use support::host::{HostBytes, OffHeap};
use support::{Error, Result, checked_range, non_negative};

use crate::{Array, Element, Java, Object};

pub const WAIT_LIST: &str = "the wait list";

/// Hands the answer to a query to Java, in a buffer whose size Java fixed beforehand. Text that is
/// too long is cut, and still ends in NUL, as Java's parsing needs. Any other value that does not
/// fit is an error.
pub fn answer(java: &Java<'_>, into: Array<'_, u8>, value: impl Into<Vec<u8>>) -> Result<()> {
    const BUFFER: &str = "the buffer for the answer";
    let (mut value, room) = (value.into(), into.length(java, BUFFER)?);
    if value.len() > room && room > 0 && is_text(&value) {
        value.truncate(room - 1);
        value.push(0);
    }
    into.write(java, BUFFER, &value)
}

/// Longer than any number, with one NUL, at its end.
fn is_text(value: &[u8]) -> bool {
    value.len() > 8 && value.iter().position(|&byte| byte == 0) == Some(value.len() - 1)
}

/// Stores as many of `ids` as fit, and returns how many there are.
pub fn fill_ids(
    java: &Java<'_>,
    into: Array<'_, i64>,
    ids: impl Iterator<Item = usize>,
) -> Result<i32> {
    const WHAT: &str = "the array for the handles";
    let ids: Vec<_> = ids.map(|id| id as i64).collect();
    into.write(java, WHAT, &ids[..ids.len().min(into.length(java, WHAT)?)])?;
    Ok(ids.len() as i32)
}

/// The events of a step's wait list, which is null, or a count followed by that many.
#[inline]
pub fn wait_list(java: &Java<'_>, list: Array<'_, i64>) -> Result<Vec<i64>> {
    if list.is_null() {
        return Ok(Vec::new());
    }
    let mut count = [0];
    list.read(java, WAIT_LIST, &mut count)?;
    let count = non_negative("the wait list's count", count[0])?;
    Ok(list.prefix(java, WAIT_LIST, count + 1)?.split_off(1))
}

/// The events of `clWaitForEvents`, to which Java passes both `[event]` and `[1, event]`. No handle
/// is as small as a count.
pub fn awaited(java: &Java<'_>, events: Array<'_, i64>) -> Result<Vec<i64>> {
    let list = events.to_vec(java, WAIT_LIST)?;
    let counted =
        list.split_first().and_then(|(&count, rest)| rest.get(..usize::try_from(count).ok()?));
    Ok(counted.unwrap_or(&list).to_vec())
}

/// A launch's sizes in its first `count` dimensions, and 0 in the others. The array may be longer.
/// TornadoVM passes on a loop's bound even if it is negative, which means that there is no round.
/// So a negative size from TornadoVM counts as 0 if it `may_be_a_bound`.
#[inline]
pub fn sizes(
    java: &Java<'_>,
    what: &str,
    array: Array<'_, i64>,
    count: usize,
    may_be_a_bound: &dyn Fn() -> bool,
) -> Result<[usize; 3]> {
    let mut values = [0; 3];
    array.read(java, what, &mut values[..count])?;
    let [x, y, z] = values.map(|value| match value {
        ..0 if java.is_tornado() && may_be_a_bound() => Ok(0),
        _ => non_negative(what, value),
    });
    Ok([x?, y?, z?])
}

/// The number of a launch's dimensions, or none for the way in which TornadoVM launches a task that
/// has no parallel loop under `tornado.vm.deps`.
#[inline]
pub fn dimensions(java: &Java<'_>, given: i32, global: Array<'_, i64>) -> Result<Option<usize>> {
    match usize::try_from(given) {
        Ok(1) if matches!(global.length(java, "it"), Ok(0)) && java.is_tornado() => Ok(None),
        Ok(count @ 1..=3) => Ok(Some(count)),
        _ => Err(Error::argument(format_args!("a launch has 1 to 3 dimensions, not {given}"))),
    }
}

/// A program's code: the first `lengths[0]` bytes of `bytes`.
pub fn code(java: &Java<'_>, bytes: Array<'_, u8>, lengths: Array<'_, i64>) -> Result<Vec<u8>> {
    match lengths.to_vec(java, "the array of lengths")?[..] {
        [length] => bytes.prefix(java, "the code", non_negative("the code's length", length)?),
        ref many => {
            Err(Error::argument(format_args!("a program has one length, not {}", many.len())))
        }
    }
}

/// Writes a program's binaries into a direct buffer, end to end. Java says for how many `devices`.
pub fn write_binaries(
    java: &Java<'_>,
    into: Object<'_>,
    devices: i64,
    binaries: impl FnOnce() -> Result<Vec<Vec<u8>>>,
) -> Result<()> {
    const WHAT: &str = "the buffer for the binaries";
    let ((address, capacity), binaries) = (java.direct_buffer(WHAT, into)?, binaries()?);
    if devices != binaries.len() as i64 {
        let message = format_args!("the program has {} devices, not {devices}", binaries.len());
        return Err(Error::argument(message));
    }
    let bytes = binaries.concat();
    checked_range(WHAT, 0, bytes.len(), capacity)?;
    // SAFETY: the buffer is alive during this call, and has room.
    unsafe { address.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    Ok(())
}

/// The origin and the size in a `cl_buffer_region`, the only `kind` of sub-buffer that there is.
pub fn region(java: &Java<'_>, kind: i32, region: Array<'_, u8>) -> Result<(usize, usize)> {
    const CL_BUFFER_CREATE_TYPE_REGION: i32 = 0x1220;
    if kind != CL_BUFFER_CREATE_TYPE_REGION {
        return Err(Error::argument(format_args!("{kind:#x} is not CL_BUFFER_CREATE_TYPE_REGION")));
    }
    let mut fields = [[0; 8]; 2];
    region.read(java, "the region", fields.as_flattened_mut())?;
    let [origin, size] = fields.map(i64::from_le_bytes);
    Ok((non_negative("the origin", origin)?, non_negative("the size", size)?))
}

/// What `createBuffer` returns when it has succeeded. A library has only one such `class`.
pub fn buffer_result<'call>(
    java: &Java<'call>,
    class: &JNIStr,
    buffer: i64,
    host: i64,
) -> Result<Object<'call>> {
    static CLASS: OnceCell<(Global<JClass<'static>>, JMethodID)> = OnceCell::new();
    java.with_env(|env| {
        let (class, constructor) = CLASS.get_or_try_init(|| {
            let class = env.find_class(class)?;
            let constructor = env.get_method_id(&class, jni_str!("<init>"), jni_sig!("(JJI)V"))?;
            env.new_global_ref(class).map(|class| (class, constructor))
        })?;
        let arguments = [sys::jvalue { j: buffer }, sys::jvalue { j: host }, sys::jvalue { i: 0 }];
        // SAFETY: the constructor is this class's, and the arguments match its signature.
        unsafe { env.new_object_unchecked(class, *constructor, &arguments) }.map(Object::from)
    })
}

/// How Java names the host's side of a transfer.
pub trait Host<'call>: Sized {
    fn target(self, java: &Java<'call>, offset: i64, size: i64) -> Result<impl HostBytes>;

    fn source(self, java: &Java<'call>, offset: i64, size: i64) -> Result<impl HostBytes> {
        self.target(java, offset, size)
    }
}

impl<'call, T: Element> Host<'call> for Array<'call, T> {
    fn target(self, java: &Java<'call>, offset: i64, size: i64) -> Result<impl HostBytes> {
        self.bytes(java, offset, size)
    }

    fn source(self, java: &Java<'call>, offset: i64, size: i64) -> Result<impl HostBytes> {
        self.source_bytes(java, offset, size)
    }
}

/// The address of a memory segment.
#[repr(transparent)]
pub struct Address(i64);

impl<'call> Host<'call> for Address {
    fn target(self, _: &Java<'call>, offset: i64, size: i64) -> Result<impl HostBytes> {
        // SAFETY: a raw address cannot be checked. Java keeps a segment until its plan has ended.
        unsafe { OffHeap::new(self.0, offset, size) }
    }
}

/// Invokes `$export!(upload or download, source or target, host's type, symbol's parts...)` for
/// each of a command queue's transfers: both directions, for each kind of host memory.
#[macro_export]
macro_rules! for_each_cl_transfer {
    ($export:ident) => {
        $crate::for_each_cl_transfer!($export, "B" u8, "C" u16, "S" i16, "I" i32, "J" i64, "F" f32, "D" f64);
        $export!(upload, source, $crate::cl_forms::Address, "writeArrayToDevice__JJJZJJJ_3J");
        $export!(download, target, $crate::cl_forms::Address, "readArrayFromDeviceOffHeap");
    };
    ($export:ident, $($letter:literal $element:ty),*) => {$(
        $export!(upload, source, $crate::Array<'call, $element>, "writeArrayToDevice__J_3", $letter, "JZJJJ_3J");
        $export!(download, target, $crate::Array<'call, $element>, "readArrayFromDevice__J_3", $letter, "JZJJJ_3J");
    )*};
}
