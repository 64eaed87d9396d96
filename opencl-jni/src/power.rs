//! `OCLNvidiaPowerMetricHandler`, which up to v1.0.7 was `OCLNvidiaPowerMetric`.

use bridge::{Array, Call, Receiver, Throws, power, symbol};
use opencl::{Device, Platform};

macro_rules! export {
    ($class:literal) => {
        const _: () = {
            #[unsafe(export_name = symbol!("opencl_power_", $class, "_clNvmlInit"))]
            extern "system" fn start(call: Call, _: Receiver) -> i64 {
                call.run(Throws::UNCHECKED, |_| Ok(power::start()))
            }

            /// `index` is the device's in OpenCL, which NVML's need not match.
            #[unsafe(export_name = symbol!("opencl_power_", $class, "_clNvmlDeviceGetHandleByIndex"))]
            extern "system" fn find(call: Call, _: Receiver, index: i64, into: Array<i64>) -> i64 {
                call.run(Throws::UNCHECKED, |java| {
                    power::find(java, Platform::nvidia_device(index).map(Device::identity), into)
                })
            }

            #[unsafe(export_name = symbol!("opencl_power_", $class, "_clNvmlDeviceGetPowerUsage"))]
            extern "system" fn read(call: Call, _: Receiver, gpu: Array<i64>, into: Array<i64>) -> i64 {
                call.run(Throws::UNCHECKED, |java| power::read(java, gpu, into))
            }
        };
    };
}

export!("OCLNvidiaPowerMetric");
export!("OCLNvidiaPowerMetricHandler");
