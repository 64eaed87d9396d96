//! `PTXNvidiaPowerMetricHandler`, which was `PTXNvidiaPowerMetric` up to TornadoVM 1.0.7.

use bridge::{Array, Call, Receiver, Throws, power, symbol};
use cuda::Device;

macro_rules! power_natives {
    ($class:literal) => {
        const _: () = {
            #[unsafe(export_name = symbol!("ptx_power_", $class, "_ptxNvmlInit"))]
            extern "system" fn start(call: Call, _: Receiver) -> i64 {
                call.run(Throws::UNCHECKED, |_| Ok(power::start()))
            }

            /// The index is CUDA's.
            #[unsafe(export_name = symbol!("ptx_power_", $class, "_ptxNvmlDeviceGetHandleByIndex"))]
            extern "system" fn find(call: Call, _: Receiver, index: i64, gpu: Array<i64>) -> i64 {
                call.run(Throws::UNCHECKED, |java| {
                    power::find(java, Device::at(index).map(Device::identity), gpu)
                })
            }

            #[unsafe(export_name = symbol!("ptx_power_", $class, "_ptxNvmlDeviceGetPowerUsage"))]
            extern "system" fn read(
                call: Call,
                _: Receiver,
                gpu: Array<i64>,
                out: Array<i64>,
            ) -> i64 {
                call.run(Throws::UNCHECKED, |java| power::read(java, gpu, out))
            }
        };
    };
}

power_natives!("PTXNvidiaPowerMetric");
power_natives!("PTXNvidiaPowerMetricHandler");
