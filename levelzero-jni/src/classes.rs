//! The classes of levelzero-jni, with the fields that we read or write.

use bridge::{Array, Text};

bridge::java_classes! {
    "uk/ac/manchester/tornado/drivers/spirv/levelzero/";

    LevelZeroBufferInteger { ptrBuffer: i64 }
    LevelZeroBufferLong { alignment: i64, ptrBuffer: i64, size: i64 }
    LevelZeroByteBuffer { alignment: i64, ptrBuffer: i64, size: i64 }
    ZeAPIVersion { version: Text<'call> }
    ZeBuildLogHandle { ptrZeBuildLogHandle: i64 }
    ZeCommandListDescriptor { commandQueueGroupOrdinal: i64, flags: i32, pNext: i64, selfPtr: i64 }
    ZeCommandListHandle { ptrZeCommandListHandle: i64 }
    ZeCommandQueueDescriptor {
        flags: i32, index: i64, mode: i32, ordinal: i64, priority: i32, pNext: i64, selfPtr: i64,
    }
    ZeCommandQueueGroupProperties { flags: i32, maxMemoryFillPatternSize: i32, numQueues: i32 }
    ZeCommandQueueHandle { commandQueueHandlerPointer: i64 }
    ZeContextDescriptor { flags: i32, pNext: i64, selfPtr: i64 }
    ZeDeviceCacheProperties { cacheSize: i32, flags: i64 }
    ZeDeviceComputeProperties {
        maxGroupCountX: i32, maxGroupCountY: i32, maxGroupCountZ: i32, maxGroupSizeX: i32,
        maxGroupSizeY: i32, maxGroupSizeZ: i32, maxSharedLocalMemory: i32, maxTotalGroupSize: i32,
        numSubGroupSizes: i32, subGroupSizes: Array<'call, i32>,
    }
    ZeDeviceImageProperties {
        maxImageArraySlices: i64, maxImageBufferSize: i64, maxImageDims1D: i64, maxImageDims2D: i64,
        maxImageDims3D: i64, maxReadImageArgs: i64, maxSamplers: i64, maxWriteImageArgs: i64,
    }
    ZeDeviceMemAllocDescriptor { flags: i64, ordinal: i64, pNext: i64, selfPtr: i64 }
    ZeDeviceModuleProperties {
        flags: i32, fp16flags: i32, fp32flags: i32, fp64flags: i32, maxArgumentsSize: i32,
        nativeKernelSupported: Array<'call, i32>, printBufferSize: i32, spirvVersionSupported: i32,
    }
    ZeDeviceProperties {
        coreClockRate: i32, deviceId: i32, flags: i32, kernelTimestampValidBits: i32,
        maxCommandQueuePriority: i32, maxHardwareContexts: i32, maxMemAllocSize: i64,
        name: Text<'call>, numEUsPerSubslice: i32, numSlices: i32, numSubslicesPerSlice: i32,
        numThreadsPerEU: i32, physicalEUSimdWidth: i32, stype: i32, subdeviceId: i32,
        timerResolution: i32, timestampValidBits: i32, r#type: i32, uuid: Array<'call, i32>,
        vendorId: i32,
    }
    ZeDevicesHandle { devicePtr: Array<'call, i64>, numDevices: i32 }
    ZeDriverProperties { driverVersion: i32, uuid: Array<'call, i32> }
    ZeEventDescriptor { index: i64, signal: i32, wait: i32, pNext: i64, selfPtr: i64 }
    ZeEventHandle { ptrZeEventHandle: i64 }
    ZeEventPoolDescriptor { count: i32, flags: i32, pNext: i64, selfPtr: i64 }
    ZeEventPoolHandle { ptrZeEventPoolHandle: i64 }
    ZeFenceDescriptor { flags: i32, pNext: i64, selfPtr: i64 }
    ZeFenceHandle { ptrZeFenceHandle: i64 }
    ZeGroupDispatch { groupCountX: i64, groupCountY: i64, groupCountZ: i64 }
    ZeHostMemAllocDescriptor { flags: i64, pNext: i64, selfPtr: i64 }
    ZeKernelDescriptor { flags: i64, kernelName: Text<'call>, pNext: i64, selfPtr: i64 }
    ZeKernelHandle { ptrZeKernelHandle: i64 }
    ZeKernelTimeStampResult {
        contextKernelEnd: i64, contextKernelStart: i64, globalKernelEnd: i64,
        globalKernelStart: i64,
    }
    ZeMemoryAccessProperties {
        deviceAllocCapabilities: i64, hostAllocCapabilities: i64,
        sharedCrossDeviceAllocCapabilities: i64, sharedSingleDeviceAllocCapabilities: i64,
        sharedSystemAllocCapabilities: i64,
    }
    ZeMemoryProperties {
        flags: i64, maxBusWidth: i64, maxClockRate: i64, name: Text<'call>, totalSize: i64,
    }
    ZeModuleDescriptor { format: i32, pBuildFlags: Text<'call>, pNext: i64, selfPtr: i64 }
    ZeModuleHandle { ptrZeModuleHandle: i64 }
    ZeRelaxedAllocationLimitsExpDescriptor { flags: i32, pNext: i64, selfPtr: i64 }
}
