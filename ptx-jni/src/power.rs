//! `PTXNvidiaPowerMetricHandler`, which was `PTXNvidiaPowerMetric` up to TornadoVM 1.0.7.

use cuda::Device;

bridge::export_power!(
    "ptx_power_PTXNvidiaPowerMetric", "ptx_power_PTXNvidiaPowerMetricHandler";
    "ptx", |index| Device::at(index).map(Device::identity)
);
