//! `OCLDevice`.

use bridge::{Array, Call, Receiver, Throws, symbol};
use opencl::status::CL_INVALID_VALUE;

use crate::answer::answer;
use crate::handles;

/// Java asks every device about features that only some have, and reads zeros as "no".
#[unsafe(export_name = symbol!("opencl_OCLDevice_clGetDeviceInfo"))]
extern "system" fn info(call: Call, _: Receiver, id: i64, parameter: i32, into: Array<u8>) {
    call.run(Throws::UNCHECKED, |java| match handles::device(id)?.info(parameter as u32) {
        Err(error) if error.status() == Some(CL_INVALID_VALUE) => {
            answer(java, into, Default::default())
        }
        info => answer(java, into, info?),
    })
}
