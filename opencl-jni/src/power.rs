//! `OCLNvidiaPowerMetricHandler`, which up to v1.0.7 was `OCLNvidiaPowerMetric`.

use opencl::{Device, Platform};

bridge::export_power!(
    "opencl_power_OCLNvidiaPowerMetric", "opencl_power_OCLNvidiaPowerMetricHandler";
    "cl", |index| Platform::nvidia_device(index).map(Device::identity)
);
