//! Two power domains, each of which draws a constant, made-up power.

use std::env;

use level_zero_sys::*;

use crate::control::entry;
use crate::device::enumerate;
use crate::{clock, require, required};

const FIRST_POWER_DOMAIN: usize = 0x300;
const DOMAIN_WATTS: [u64; 2] = [20, 5];

pub unsafe extern "C" fn zesDeviceEnumPowerDomains(
    _: usize,
    count: Option<&mut u32>,
    out: *mut usize,
) -> ze_result_t {
    entry("zesDeviceEnumPowerDomains", || {
        let enabled = env::var("ZES_ENABLE_SYSMAN").is_ok_and(|value| value == "1");
        require(enabled, ZE_RESULT_ERROR_UNINITIALIZED)?;
        // SAFETY: the API's contract.
        unsafe { enumerate(count, out, FIRST_POWER_DOMAIN, DOMAIN_WATTS.len()) }
    })
}

pub extern "C" fn zesPowerGetEnergyCounter(
    domain: usize,
    out: Option<&mut zes_power_energy_counter_t>,
) -> ze_result_t {
    entry("zesPowerGetEnergyCounter", || {
        let watts = DOMAIN_WATTS.get(domain.wrapping_sub(FIRST_POWER_DOMAIN));
        let out = required(out)?;
        out.timestamp = clock::uptime().as_micros() as u64;
        out.energy = out.timestamp * watts.ok_or(ZE_RESULT_ERROR_INVALID_NULL_HANDLE)?;
        Ok(())
    })
}
